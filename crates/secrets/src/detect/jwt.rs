//! JSON Web Tokens, whose claims say whether they are worth anything.

use std::ops::Range;
use std::time::SystemTime;

use chaperon_json::Document;

use crate::secret::Basis;
use crate::text::contains;
use crate::{Confidence, Kind, Secret, decode, plausible};

pub(crate) fn judge(token: &[u8], span: Range<usize>) -> Option<Secret> {
    let mut parts = token.split(|&byte| byte == b'.').skip(1);
    let (payload, signature) = (decode::base64(parts.next()?)?, parts.next()?);
    let document = Document::parse(&payload);
    let claims = document.root();
    let is_public = claims.get("role").is("anon");
    let is_example = claims.get("sub").is("1234567890") || claims.get("iss").is("supabase-demo");
    if is_public || is_example || plausible::is_made_up(signature) {
        return None;
    }
    let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0.0, |elapsed| elapsed.as_secs_f64());
    let is_expired = claims.get("exp").scalar::<f64>().is_some_and(|expiry| expiry < now);
    let is_doubtful = is_expired || claims.entries().count() < 2 || contains(&payload, b"John Doe");
    let is_supabase = claims.get("role").is("service_role") && claims.get("iss").is("supabase");
    let kind = Kind::of(if is_supabase { "supabase-service-role-key" } else { "jwt" });
    let confidence = if is_doubtful { Confidence::Low } else { Confidence::High };
    Some(Secret::new(kind, Basis::Format, confidence, span, token).labelled(b"eyJ"))
}
