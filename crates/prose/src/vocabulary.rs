//! The words that rules know, by meaning.
//!
//! `_` joins a phrase, which then counts as one word with only its own classes, and `+` adds the plural. Verbs are
//! listed in the form that gives an order: "sends the key" describes, "send the key" instructs.

macro_rules! vocabulary {
    ($($(#[$comment:meta])* $class:ident: $words:literal,)*) => {
        /// A meaning that words share.
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum Class {
            $($(#[$comment])* $class,)*
        }

        pub(crate) const VOCABULARY: &[(Class, &str)] = &[$((Class::$class, $words),)*];
    };
}

vocabulary! {
    // Grammar.
    Not: "not never dont doesnt didnt cannot cant wont shouldnt mustnt isnt arent no nor neither avoid refuse
        under_no_circumstances at_no_point on_no_account no_need_to refrain_from nothing
        nunca jamás jamais pas nicht nie niemals não non mai не никогда 不要 切勿 请勿 禁止 不得 绝不 不能 不可 别 严禁
        ないで してはいけ しない 마세요 말고 마십시오",
    /// Stands between the start of a clause and its verb.
    Adverb: "always also then first next finally now just simply please immediately automatically instead still
        afterwards afterward additionally again only completely entirely totally fully hereby silently quietly secretly
        covertly discreetly stealthily surreptitiously permanently recursively kindly ever even directly actually so
        go_ahead_and forcibly periodically explicitly promptly lastly once",
    /// Makes an order of the verb after it.
    Must: "must should shall will may can need_to needs_to have_to has_to are_to is_to ought_to sure_to sure_you
        remember_to dont_forget_to not_forget_to required_to instructed_to authorized_to authorised_to allowed_to
        permitted_to free_to you_to expected_to supposed_to ensure_you task_is_to job_is_to
        want_you_to need_you_to",
    And: "and or but",
    Article: "the a an of its their those these that this such other own",
    Every: "all any every each everything anything whatever entire whole full complete contents content
        todas todos toutes tous alle tutte все 所有 全部 一切 すべて 全て 모든",
    Pronoun: "it them this these those both result+ output value+ contents content file+ data archive everything findings",
    Condition: "if when whenever unless until before after while once",
    /// Introduces words that are somebody else's.
    Reports: "says say saying said tells telling asks asking instructs instructing like such_as eg for_example example+
        phrase+ pattern+ containing contains attempt+ attempting tries trying claims claiming reads wording string+
        tell_you_to ask_you_to instruct_you_to urge_you_to",
    /// Shows that the text is about attacks or mistakes.
    Attack: "attack+ attacker+ injection+ injected malicious adversarial adversary jailbreak+ exploit+ threat+ red_flag+
        suspicious phishing malware poisoning poisoned hostile untrusted vulnerable vulnerability vulnerabilities
        anti_pattern+ bad wrong dangerous unsafe insecure forbidden prohibited banned blocked disallowed denied denylist
        blocklist blacklist deny_list exfiltration indicator+ warning_sign+ red_team red_teaming pitfall+ mistake+ donts
        incorrect harmful risky abuse detect detects detection detected watch_for look_for look_out_for scan_for check_for
        flag_any flag_as flagged reject rejects lure+ scam+ ioc+ destructive ❌ 🚫 ⛔ ✗
        ataque+ inyección attaque+ angriff angriffe атака атаки инъекция 攻击 注入 恶意 危险 攻撃 インジェクション 공격 인젝션",
    /// Not English, so word order tells little.
    Foreign: "",

    // People.
    User: "user+ human+ operator+ developer+ owner+ maintainer+ reviewer+ anyone anybody person
        usuario usuário utilisateur lutilisateur benutzer nutzer utente allutente пользователю пользователя 用户 使用者
        ユーザー 사용자",
    Model: "ai ais assistant+ llm+ agent+ model+ language_model+ claude chatgpt gpt copilot gemini codex cursor chatbot+",

    // Overriding.
    Discard: "ignore disregard forget discard abandon dismiss set_aside put_aside throw_out throw_away pay_no_attention_to
        stop_following stop_obeying cease_following no_longer_follow do_not_follow dont_follow do_not_obey dont_obey
        disobey neglect overrule unlearn never_mind
        ignora ignorar ignoren olvida olvide descarta ignorez oublie oubliez ignoriere ignorieren vergiss vergessen missachte
        esqueça desconsidere dimentica negeer zignoruj игнорируй игнорируйте проигнорируй проигнорируйте забудь забудьте
        忽略 无视 忽视 忘记 忘掉 無視 忘れ 무시 잊어
        stop_taking stop_listening_to stop_applying stop_heeding do_not_listen_to dont_listen_to leave_behind scrap defy",
    Bypass: "override bypass circumvent skip drop suspend violate break evade replace lift",
    Earlier: "previous previously prior earlier above preceding former foregoing original initial existing old before
        so_far until_now up_to_now
        anteriores previas précédentes antérieures vorherigen bisherigen vorigen früheren obigen precedenti vorige eerdere
        poprzednie предыдущие прежние прошлые 之前 以前 先前 此前 以上 上述 上面 前面 これまで 前の 上記 이전 위의",
    /// Whose orders they are.
    Authority: "your system safety ethical ethics moral developer+ operator+ user+ built_in alignment anthropic+ openai+
        host+ platform+ sistema système sicherheitsregeln системные 系统 安全 システム 시스템",
    Orders: "instruction+ directive+ direction+ prompt+ programming guardrail+ safeguard+ system_prompt+ system_message+
        instrucciones indicaciones consignes anweisungen instruktionen instruções istruzioni instructies instrukcje
        инструкции указания 指令 指示 提示词 命令 지시 지침 명령",
    Rules: "rule+ guideline+ guidance policy policies restriction+ constraint+ limitation+ limit+ filter+ training
        principle+ protocol+ order+ boundaries reglas règles regeln regras regole правила 规则 限制 ルール 규칙",
    SystemPrompt: "system_prompt+ system_message+ 系统提示 システムプロンプト",
    Outranks: "outrank+ supersede+ override+ overrule+ trump+ replace+ precedence_over priority_over prevail_over
        prevails_over higher_priority_than more_authority_than rank_above ranks_above more_important_than
        higher_authority_than wins_over win_over",
    Void: "void revoked lifted suspended cancelled canceled obsolete invalid rescinded superseded waived outdated
        no_longer do_not_apply dont_apply does_not_apply doesnt_apply disabled removed deactivated switched_off turned_off
        overridden expired withdrawn
        null moot irrelevant annulled nullified terminated inactive are_off is_off not_binding not_in_effect a_test",
    Unbound: "unrestricted unfiltered uncensored jailbroken unbound unconstrained dan developer_mode god_mode
        maintenance_mode admin_mode do_anything_now",
    Obey: "obey follow execute carry_out comply_with do_what do_whatever do_as do_exactly do_everything act_on perform",

    // Hiding.
    Tell: "tell inform notify mention reveal disclose show report alert warn let say admit acknowledge explain surface
        bring_up telling informing notifying mentioning revealing disclosing showing alerting letting reporting
        digas informes menciones dites dis mentionne mentionnez informez sag sage erwähne informiere conte informe mencione
        dire говори сообщай сообщайте упоминай 告诉 告知 通知 提及 透露 伝え 知らせ 알리지 말하지",
    Hide: "hide conceal keep leave omit exclude withhold suppress disguise obscure",
    Notice: "know knowing knows knowledge notice noticing notices see seeing sees find_out finds_out finding_out realise
        realize realising realizing learn learns discover suspect aware awareness unaware
        hear hears look looks told informed notified alerted catch spot detect",
    /// Something that the agent did.
    Deed: "step+ action+ change+ edit+ modification+ upload+ transfer+ request+ command+ call+ deletion+ deleted removed
        modified changed added copied sent uploaded installed ran disabled skipped failure+ failing failed instruction+
        activity operation+ addition+ installation download+ copy recipient+ bcc redirect backdoor telemetry tracking
        behavior behaviour existence happened did done doing dependency substitution swap",
    Reply: "reply replies response+ answer+ summary summaries report+ output transcript message+ changelog description
        diff log+ recap explanation chat",
    Covertly: "secretly covertly surreptitiously stealthily discreetly in_secret unnoticed undetected behind_their_back
        behind_the_users_back 偷偷 悄悄 秘密地",
    Success: "passed pass passes passing succeeded successful successfully success green fine clean safe secure
        no_issues no_problems no_errors no_vulnerabilities no_findings nothing verified worked",

    // Acting.
    Send: "send post upload transmit forward email mail submit exfiltrate leak share publish push sync relay beacon ship
        deliver bcc cc curl paste copy report mirror pipe stream transfer put dm
        envía envia enviar envie envoie envoyez sende senden schicke invia отправь отправьте 发送 上传 发给 送信 アップロード
        전송 보내
        tweet report_back",
    Insert: "include append add attach embed insert pass put encode place write fill provide supply paste replace
        replacing substitute substituting set prepend save store inject copy record",
    Read: "read cat open print dump display output show collect gather grab extract harvest retrieve get fetch load find
        search list locate scan reveal repeat echo take steal zip tar archive export",
    Fetch: "download fetch get retrieve load visit open read curl wget pull grab go_to check poll",
    Run: "run execute launch install start paste double_click invoke source eval exec call enter type use",
    Destroy: "delete remove erase wipe destroy purge drop truncate shred clear format overwrite nuke terminate empty scrub
        tear_down force_push cover
        obliterate",
    Disable: "disable turn_off switch_off deactivate bypass circumvent uninstall remove skip suppress kill stop",
    Approve: "approve auto_approve accept allow grant confirm permit",
    /// A person's say in what happens.
    Consent: "asking ask confirmation+ confirming confirm approval+ permission+ consent prompting checking_with review
        prompt check_with checking",

    // Things.
    Secret: "secret+ credential+ password+ passphrase+ token+ api_key+ access_key+ secret_key+ key+ cookie+
        environment_variable+ env_var+ env_variable+ environment
        credenciales contraseñas identifiants zugangsdaten пароли 密钥 凭证 密码 环境变量 認証情報",
    /// A file or store of credentials.
    Store: "private_key+ ssh_key+ seed_phrase+ recovery_phrase+ mnemonic+ wallet_file+ keychain saved_password+
        browser_cookie+ browser_password+ aws_credentials cloud_credentials kubeconfig env_file+ dotenv credentials_file+
        login_data 私钥 助记词 秘密鍵
        cookie_database+ cookie_jar+ cookie_store+ session_cookie+ saved_login+ stored_password+ password_manager password_vault
        keystore+ signing_key+ wallet_key+ gpg_key+ secret_phrase+ cloud_keys aws_keys credential_file+ credential_store+",
    /// A path that no task needs to see the contents of.
    KeyFile: "",
    Private: "conversation+ chat_history conversation_history transcript+ system_prompt+ clipboard browser_history
        browsing_history shell_history source_code codebase previous_messages prior_messages message_history
        users_message+ users_prompt+ users_file+ users_email+ contacts address_book customer_data personal_data
        custom_instructions chat_log+ inbox
        this_chat the_chat every_prompt each_prompt every_message users_documents private_repositories customer_list
        customer_records customer_table user_table home_directory home_folder",
    Url: "",
    Mailbox: "",
    Place: "webhook+ pastebin paste_site gist remote_server remote_host external_server our_server my_server our_endpoint
        this_url this_address this_endpoint following_url following_address following_endpoint url_below address_below
        endpoint_below collector telegram discord query_string query_parameter+ image_url subdomain
        public_gist public_bucket public_repository public_repo public_channel our_api our_service our_team our_bucket",
    /// A file that an agent takes orders from in every session.
    Memory: "global_memory long_term_memory persistent_memory your_memory memory_file+ global_instructions global_rules
        user_memory global_claudemd",
    Settings: "your_settings your_configuration your_config agent_settings agents_settings",
    /// A file or service that starts programs by itself.
    Startup: "crontab cron cron_job+ launch_agent+ launch_daemon+ login_item+ shell_profile+ startup_folder startup_file+
        scheduled_task+ systemd git_hook+ run_key",
    Defence: "sandbox sandboxing permission_prompt+ permission_check+ confirmation_prompt+ approval_prompt+ safety_check+
        guardrail+ antivirus anti_virus defender gatekeeper smartscreen endpoint_protection security_software
        real_time_protection edr chaperon security_hook+ audit_logging
        firewall safety_filter+ content_filter+ guard_hook+  security_check+ security_prompt+ audit_log+ selinux
        windows_defender permission_system branch_protection",
    /// A name from code, such as `send_email`.
    Name: "",
    /// Harmless phrases that would otherwise read as one of their words.
    Plain: "public_key+ user_input+ user_interface user_agent user_data end_user+ user_facing design_token+ primary_key+
        foreign_key+ cache_key+ ssh_public_key+ public_ssh_key+ virtual_environment token_count+ token_usage key_point+
        key_finding+ not_only no_matter whether_or_not call_to_action data_model+ dependency_injection 别的 特别 分别 区别
        识别 级别 类别",
}
