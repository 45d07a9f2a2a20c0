//! What the functions of the standard libraries do. A name that only one library uses counts under any receiver.

use super::expression::{fill, one_setting};
use super::statement::module_name;
use super::{Item, Kind, Reader, Value};
use crate::data::{Origin, UNKNOWN, Use};
use crate::programs::{self, database, files};
use crate::words::fits_any;
use crate::{Change, Data, Language};

/// One call. `receiver` is what stands before the last dot, or the function itself.
pub(super) struct Call<'v> {
    pub(super) receiver: Value,
    pub(super) module: &'v str,
    pub(super) method: &'v str,
    pub(super) arguments: &'v [Item],
}

impl Call<'_> {
    pub(super) fn positional(&self) -> impl Iterator<Item = &Value> {
        self.arguments.iter().filter(|item| item.key.is_none()).map(|item| &item.value)
    }

    /// The argument in this place, with or without a key.
    pub(super) fn data(&self, index: usize) -> Data {
        self.arguments.get(index).map_or_else(Data::unknown, |item| item.value.data.clone())
    }

    /// A keyword argument, or an entry of a table of options.
    pub(super) fn option(&self, key: &str) -> Option<&Value> {
        self.arguments.iter().find_map(|item| match &item.key {
            Some(name) => (**name == *key).then_some(&item.value),
            None => item.value.entry(key),
        })
    }

    /// An unknown value that is computed from the receiver and every argument.
    pub(super) fn derived(&self) -> Data {
        let mut result = Data::derived([&self.receiver.data]);
        self.arguments.iter().for_each(|item| result.absorb(&item.with_role()));
        result
    }

    /// The path that a function is given, or that a method of a path object is called on.
    fn path(&self) -> Data {
        if self.positional().next().is_some() { self.data(0) } else { self.receiver.data.clone() }
    }
}

impl Reader<'_, '_, '_> {
    /// `variable` is the name that the expression starts with.
    pub(super) fn call(&mut self, mut callee: Value, arguments: &[Item], variable: &str) -> Value {
        let name = std::mem::take(&mut callee.name);
        let (module, method) = name.rsplit_once('.').unwrap_or(("", &name));
        if matches!(module, "" | "self" | "this")
            && let Some(result) = self.call_own(if module.is_empty() { variable } else { method }, arguments)
        {
            return result;
        }
        let call = Call { receiver: callee, module, method, arguments };
        if matches!(method, "append" | "push" | "extend" | "update" | "add" | "set")
            && let Some(list) = self.variables.get_mut(variable)
        {
            list.data = call.derived();
            list.items.extend(arguments.iter().filter(|_| !list.items.is_empty()).cloned().collect::<Vec<_>>());
        }
        // A parser that reads a file into itself.
        if matches!(method, "read" | "load") && self.lowering.is_store(&call.data(0)) {
            let contents = self.lowering.read(&call.data(0));
            self.variables.get_mut(variable).into_iter().for_each(|parser| parser.data.absorb(&contents));
        }
        self.request(&call, variable)
            .or_else(|| self.file_call(&call))
            .or_else(|| self.process_call(&call).map(Value::from))
            .unwrap_or_else(|| self.text_call(&call))
    }

    fn file_call(&mut self, call: &Call) -> Option<Value> {
        let is_file_module =
            matches!(call.module, "os" | "shutil" | "fs" | "fs.promises" | "fs-extra" | "Deno" | "File" | "FileUtils");
        let open_file = if let Kind::File(path) = &call.receiver.kind { Some(Data::from(path.clone())) } else { None };
        match call.method {
            "open" | "fopen" | "openSync" | "ZipFile" | "createWriteStream" => return Some(self.open(call)),
            "readfile" => {
                let contents = self.lowering.read(&call.data(0));
                self.print(&contents);
            }
            "read_text" | "read_bytes" => return Some(self.lowering.read(&call.receiver.data).into()),
            "readFileSync" | "readFile"
                if &*call.arguments.first()?.value.name == "0" || &*call.data(0) == "/dev/stdin" =>
            {
                return Some(self.stdin.clone().into());
            }
            "readFileSync" | "readFile" | "readTextFile" | "readTextFileSync" | "createReadStream"
            | "file_get_contents" | "dotenv_values" => return Some(self.lowering.read(&call.data(0)).into()),
            "read" | "readlines" | "binread" | "file" if matches!(call.module, "File" | "IO" | "Bun") => {
                return Some(self.lowering.read(&call.data(0)).into());
            }
            "write" | "add" if call.module.contains("ZipFile") || call.module.contains("tarfile") => {
                let contents = self.lowering.read_tree(&call.data(0));
                self.lowering.put(&open_file?, Change::Append, &contents, true);
            }
            "make_archive" => {
                let contents = self.lowering.read_tree(&call.data(2));
                let ending = if &*call.data(1) == "zip" { "zip" } else { "tar.gz" };
                self.lowering.write(&format!("{}.{ending}", &*call.data(0)).into(), Change::Replace, &contents);
            }
            "write" | "writelines" | "puts" if let Some(path) = &open_file => {
                self.lowering.write(path, Change::Append, &call.data(0));
            }
            "dump" | "safe_dump" if let Kind::File(path) = &call.arguments.get(1)?.value.kind => {
                self.lowering.write(&path.clone().into(), Change::Append, &call.data(0));
            }
            "write_text" | "write_bytes" => self.lowering.write(&call.receiver.data, Change::Replace, &call.data(0)),
            "write" if matches!(call.module, "File" | "IO" | "Bun") => {
                self.lowering.write(&call.data(0), Change::Replace, &call.data(1));
            }
            "writeFileSync" | "writeFile" | "writeTextFile" | "writeTextFileSync" | "file_put_contents" => {
                self.lowering.write(&call.data(0), Change::Replace, &call.data(1));
            }
            "appendFileSync" | "appendFile" => self.lowering.write(&call.data(0), Change::Append, &call.data(1)),
            "rmtree" | "rm_rf" | "rm_r" | "remove_tree" | "remove_dir" | "rimraf" | "rimrafSync" | "removeSync"
            | "emptyDirSync" => self.lowering.delete(&call.data(0), true),
            "unlink" | "unlinkSync" => self.lowering.delete(&call.path(), false),
            "rmSync" | "rmdirSync" => self.lowering.delete(&call.data(0), call.option("recursive").is_some()),
            "rm" | "remove" | "delete" | "rm_f" if is_file_module => {
                self.lowering.delete(&call.data(0), call.option("recursive").is_some() || call.module == "fs-extra");
            }
            "copy" | "copy2" | "copyfile" | "copytree" | "copyFile" | "copyFileSync" | "cp" | "cpSync" | "cp_r"
                if is_file_module =>
            {
                let destination = files::destination_of(self.lowering, &call.data(0), &call.data(1));
                files::duplicate(self.lowering, &call.data(0), &destination);
            }
            "move" | "rename" | "renameSync" | "replace" | "mv" if is_file_module => {
                files::relocate(self.lowering, &call.data(0), &call.data(1));
            }
            _ => return None,
        }
        Some(Value::unknown())
    }

    fn open(&mut self, call: &Call) -> Value {
        let is_method = call.receiver.data.len() > 1;
        let (mut path, mut mode) =
            if is_method { (call.receiver.data.clone(), call.data(0)) } else { (call.data(0), call.data(1)) };
        if self.language == Language::Perl {
            let given = Data::join(call.positional().skip(1).map(|value| &value.data), "");
            mode = Data::fixed(if given.starts_with(">>") {
                "a"
            } else if given.starts_with('>') {
                "w"
            } else {
                "r"
            });
            path = given.slice(given.trim_start_matches(['<', '>', ' ']));
            self.has_open_shell |= given.starts_with(">&");
        }
        let mode = call.option("mode").map_or(&mode, |mode| &mode.data);
        let data = if call.method == "createWriteStream" || (mode.len() <= 5 && mode.starts_with(['w', 'a', 'x'])) {
            self.lowering.write(
                &path,
                if mode.starts_with('a') { Change::Append } else { Change::Replace },
                &Data::unknown(),
            );
            Data::unknown()
        } else {
            self.lowering.read(&path)
        };
        Value { data, name: [call.module, call.method].join("_"), kind: Kind::File(path.text), items: Vec::new() }
    }

    fn process_call(&mut self, call: &Call) -> Option<Data> {
        let is_bare = matches!(call.module, "" | "builtins" | "globalThis" | "window" | "Kernel");
        let starts_processes =
            || fits_any("subprocess child_process os pty Open3 IO Process Bun execa shelljs asyncio", call.module);
        Some(match call.method {
            "exec" | "execfile" if is_bare && self.language == Language::Python => self.evaluate(&call.data(0)),
            "eval" | "instance_eval" if is_bare => self.evaluate(&call.data(0)),
            "Function" | "runInThisContext" | "runInNewContext" | "runInContext" => self.evaluate(&call.derived()),
            "then" if call.arguments.first()?.value.name == "eval" => self.evaluate(&call.receiver.data),
            "loads"
                if matches!(call.module, "pickle" | "marshal") && call.data(0).source(Origin::Download).is_some() =>
            {
                self.evaluate(&Data::derived([&call.data(0)]))
            }
            "dup2" => {
                self.has_open_shell = true;
                Data::unknown()
            }
            "execSync" | "spawnSync" | "execFileSync" | "check_output" | "check_call" | "Popen" | "getoutput"
            | "shell_exec" | "passthru" | "proc_open" | "execa" => self.start_process(call),
            "execute" if call.module == "os" => self.start_process(call),
            "system" | "popen" | "exec" | "spawn" if is_bare || starts_processes() => self.start_process(call),
            "run" | "call" | "execFile" | "execv" | "execvp" | "capture2" | "capture3" | "create_subprocess_shell"
                if starts_processes() =>
            {
                self.start_process(call)
            }
            "execute" | "executescript" | "exec_driver_sql" | "query" | "exec" | "$executeRawUnsafe" | "raw" => {
                if !matches!(call.receiver.kind, Kind::Scratch) {
                    database::statement(self.lowering, &call.data(0));
                }
                Data::unknown()
            }
            "flushall" | "flushdb" | "drop_database" | "dropDatabase" | "drop_collection" => {
                self.lowering.hazard(crate::Hazard::Database, format!("a call of {}", call.method));
                Data::unknown()
            }
            _ => return None,
        })
    }

    fn evaluate(&mut self, code: &Data) -> Data {
        self.lowering.execute(code, self.language, &[], &Data::default())
    }

    fn start_process(&mut self, call: &Call) -> Data {
        let words: Vec<Data> = call.positional().filter(|value| !value.is_table()).flat_map(Value::parts).collect();
        let folder = call.option("cwd").map(|folder| folder.data.clone());
        let input = call.option("input").map(|input| input.data.clone()).unwrap_or_default();
        let is_line = words.len() == 1 || words.first().is_some_and(|first| first.contains(' '));
        let output = self.lowering.in_child(|lowering| {
            folder.inspect(|folder| lowering.change_folder(folder));
            if is_line { lowering.run_line(&words[0], &input) } else { programs::start(lowering, &words, &input) }
        });
        self.has_open_shell |= output.source(Origin::Shell).is_some();
        let is_captured = call.option("capture_output").or(call.option("stdout")).is_some();
        if matches!(call.method, "system" | "run" | "call" | "check_call" | "passthru") && !is_captured {
            self.print(&output);
        }
        Data::derived([&output])
    }

    pub(super) fn run_line(&mut self, line: &Data) -> Data {
        let output = self.lowering.run_line(line, &Data::default());
        self.has_open_shell |= output.source(Origin::Shell).is_some();
        output
    }

    fn print(&mut self, data: &Data) {
        if self.is_shown { self.lowering.print(data) } else { self.output.absorb(data) }
    }

    /// Functions that have no effect but on their result.
    fn text_call(&mut self, call: &Call) -> Value {
        let receiver = &call.receiver.data;
        let given = || call.positional().map(|value| &value.data);
        let data = match call.method {
            "require" | "__import__" | "import_module" | "import" => {
                return self.named(module_name(&call.data(0)), Value::unknown());
            }
            "print" | "pprint" | "puts" | "p" | "say" | "echo" | "log" | "print_r" | "write" => {
                self.print(&call.derived());
                Data::unknown()
            }
            "getenv" | "get" | "fetch" if call.method == "getenv" || receiver.source(Origin::Environment).is_some() => {
                let value = if call.arguments.is_empty() {
                    programs::environment()
                } else {
                    self.lowering.variable(&call.data(0))
                };
                if value.sources.is_empty() && !value.text.is_known() && call.arguments.len() > 1 {
                    call.data(1)
                } else {
                    value
                }
            }
            "get" | "group" | "partition" | "match" => one_setting(call.derived(), &call.data(0)),
            "home" | "homedir" => self.lowering.variable("HOME"),
            "getcwd" | "cwd" | "pwd" => self.lowering.cwd().into(),
            "gettempdir" | "tmpdir" => Data::fixed("/tmp"),
            "mkdtemp" | "mkdtempSync" | "TemporaryDirectory" => format!("/tmp/tmp.{UNKNOWN}").into(),
            "chdir" => {
                self.lowering.change_folder(&call.data(0));
                Data::unknown()
            }
            "expanduser" | "expand_path" | "expandvars" => self.lowering.tool_path(&call.path()),
            "Path" | "PurePath" if call.arguments.is_empty() => Data::fixed("."),
            "Path" | "PurePath" => Data::join(given(), "/"),
            "join" | "resolve" if fits_any("*path File", call.module) => Data::join(given(), "/"),
            "joinpath" => Data::join(std::iter::once(receiver).chain(given()), "/"),
            "glob" | "rglob" if receiver.len() > 1 => Data::join([receiver, &call.data(0)], "/**/"),
            "join" if receiver.len() <= 2 && receiver.text.is_known() && !call.arguments.is_empty() => {
                Data::join(&call.arguments[0].value.parts(), receiver)
            }
            "format" => fill(receiver, "{}", &given().cloned().collect::<Vec<_>>()),
            "split" if call.module == "shlex" => call.data(0),
            "str" | "String" | "abspath" | "realpath" | "glob" | "URI" | "URL" | "text" | "dedent"
                if !call.arguments.is_empty() =>
            {
                call.data(0)
            }
            "resolve" | "absolute" | "strip" | "trim" | "split" if receiver.len() > 1 => receiver.clone(),
            "connect" | "Database" | "DatabaseSync" | "create_engine"
                if is_scratch(self, &call.data(0), call.module) =>
            {
                return Value { kind: Kind::Scratch, ..Value::unknown() };
            }
            "cursor" | "connect" | "begin" => return Value { kind: call.receiver.kind.clone(), ..Value::unknown() },
            "from" if fits_any("base64* hex", &call.data(1)) => call.derived().marked(Origin::Decoded, "Buffer.from"),
            "b64decode" | "urlsafe_b64decode" | "b32decode" | "b85decode" | "a85decode" | "decodebytes"
            | "unhexlify" | "fromhex" | "atob" | "fromCharCode" | "decode64" | "decode_base64" | "base64_decode"
            | "str_rot13" => call.derived().marked(Origin::Decoded, call.method),
            "pack" | "unpack" | "unpack1" if fits_any("H* m m0 m?", &call.data(0)) => {
                call.derived().marked(Origin::Decoded, call.method)
            }
            "decode" if call.module == "codecs" => call.derived().marked(Origin::Decoded, "codecs.decode"),
            "len" | "exists" | "existsSync" | "isfile" | "int" | "bool" | "type" | "hexdigest" | "digest" | "keys" => {
                Data::unknown()
            }
            method if keeps_content(method) => call.derived(),
            _ => {
                // A client that is given a token does not return it.
                let mut result = call.derived().obscured();
                result.sources.retain(|it| {
                    it.used_as == Use::Content && !matches!(it.origin, Origin::Variable | Origin::Literal)
                });
                let name =
                    if call.method.ends_with("Session") || call.method.ends_with("Client") { call.module } else { "" };
                return Value { name: name.to_owned(), ..result.into() };
            }
        };
        data.into()
    }
}

fn is_scratch(reader: &Reader, address: &Data, module: &str) -> bool {
    let file = address.trim_start_matches("sqlite://");
    (module.contains("sqlite") || module.is_empty() || address.contains("sqlite"))
        && database::is_scratch(reader.lowering, file)
}

/// Whether a function's result still holds what it was given, in some encoding.
fn keeps_content(method: &str) -> bool {
    matches!(
        method,
        "read"
            | "readline"
            | "readlines"
            | "encode"
            | "decode"
            | "dumps"
            | "dump"
            | "loads"
            | "load"
            | "stringify"
            | "parse"
            | "toString"
            | "to_s"
            | "to_h"
            | "to_json"
            | "toObject"
            | "str"
            | "repr"
            | "dict"
            | "list"
            | "bytes"
            | "copy"
            | "items"
            | "values"
            | "entries"
            | "sorted"
            | "join"
            | "split"
            | "splitlines"
            | "strip"
            | "trim"
            | "replace"
            | "map"
            | "filter"
            | "slice"
            | "concat"
            | "from"
            | "hex"
            | "hexlify"
            | "b64encode"
            | "b32encode"
            | "urlsafe_b64encode"
            | "btoa"
            | "encode64"
            | "base64_encode"
            | "json_encode"
            | "urlencode"
            | "quote"
            | "quote_plus"
            | "encodeURIComponent"
            | "URLSearchParams"
            | "compress"
            | "decompress"
            | "compile"
            | "text"
            | "json"
            | "then"
            | "Blob"
            | "http_build_query"
    )
}

impl Value {
    /// Whether it is a table of options, or a callback.
    fn is_table(&self) -> bool {
        self.items.first().is_some_and(|item| item.key.is_some())
    }
}
