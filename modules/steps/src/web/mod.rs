//! The steps that talk to servers and registries.

mod response;

use std::collections::BTreeMap;
use std::time::Duration;

use go_expr::Program;
use serde::Deserialize;
use strew_sdk::host::http::Request;
use strew_sdk::step::network::Manner;
use strew_sdk::step::{Outcome, StepContext, tools, workspace};
use strew_sdk::{Error, Result, ResultExt, json};

use crate::Perform;
use crate::config::{Interval, Text, given, interval_or};
use crate::documents::{Output, evaluate, extract};

const MAX_DOWNLOAD: u32 = 100 << 20;

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Method {
    Delete,
    #[default]
    Get,
    Head,
    Patch,
    Post,
    Put,
}

configs! {
    pub struct Http { url: Text } + {
        method: Method,
        headers: Vec<Pair>,
        query_params: Vec<Pair>,
        body: String,
        #[serde(rename = "insecureSkipTLSVerify")]
        insecure: bool,
        proxy: Option<String>,
        timeout: Option<Interval>,
        poll_interval: Option<Interval>,
        response_content_type: Option<response::ContentType>,
        outputs: Vec<Output>,
        success_expression: String,
        failure_expression: String,
        error_expression: String,
    }
    pub struct HttpDownload { url: Text, out_path: Text } + {
        allow_overwrite: bool,
        headers: Vec<Pair>,
        query_params: Vec<Pair>,
        #[serde(rename = "insecureSkipTLSVerify")]
        insecure: bool,
        timeout: Option<Interval>,
    }
    struct Pair { name: Text, value: Text }
    pub struct OciDownload { image_ref: Text, out_path: Text } + {
        allow_overwrite: bool,
        media_type: Text,
        #[serde(rename = "insecureSkipTLSVerify")]
        insecure: bool,
    }
    pub struct OciPush { src_ref: Text, dest_ref: Text } + {
        annotations: BTreeMap<String, String>,
        #[serde(rename = "insecureSkipTLSVerify")]
        insecure: bool,
    }
}

impl Perform for Http {
    /// Checked first, since the request may not be one to make in vain.
    fn fault(&self) -> Option<String> {
        let expressions = [
            ("success", &self.success_expression),
            ("failure", &self.failure_expression),
            ("error", &self.error_expression),
        ];
        expressions.iter().find_map(|(name, text)| {
            Some(format!("{name}Expression: {}", Program::parse(given(text)?).err()?))
        })
    }

    fn perform(self, _: &StepContext) -> Result<Outcome> {
        let method = format!("{:?}", self.method).to_uppercase();
        let request = Request {
            method,
            body: self.body.clone().into(),
            ..request(&self.url, &self.query_params, &self.headers)
        };
        let manner = Manner {
            insecure: self.insecure,
            proxy: self.proxy.clone(),
            ..within(self.timeout, 10)
        };
        let reply = request.call(&manner).context("error sending HTTP request")?;
        let (status, variables) =
            (reply.status, response::variables(reply, self.response_content_type)?);
        let holds = |expression: &str| {
            let verdict =
                |text| evaluate(text, &variables)?.bool().map_err(Error::invalid).context(text);
            given(expression).map(verdict).transpose()
        };
        let succeed = || Outcome::succeeded().with_output(&extract(&self.outputs, &variables)?);
        match (holds(&self.success_expression)?, holds(&self.failure_expression)?) {
            (_, Some(true)) => {
                let reason = evaluate(&self.error_expression, &variables).unwrap_or_default();
                let reason = reason
                    .text()
                    .ok()
                    .and_then(given)
                    .map(|it| format!(": {}", go_strconv::quote(it)));
                Ok(Outcome::failed(format_args!(
                    "HTTP ({status}) response met failure criteria{}",
                    reason.unwrap_or_default()
                )))
            }
            (Some(true), _) => succeed(),
            (None, None) if (200..300).contains(&status) => succeed(),
            (None, None) => Ok(Outcome::waiting(format_args!(
                "the server replied {status}; the request will be repeated"
            ))),
            _ => Ok(Outcome::waiting(format_args!(
                "the reply ({status}) meets neither criterion yet"
            ))
            .polling(interval_or(self.poll_interval, 30))),
        }
    }
}

impl Perform for HttpDownload {
    fn perform(self, _: &StepContext) -> Result<Outcome> {
        unless_taken(&self.out_path, self.allow_overwrite, || {
            let save_to = Some(self.out_path.to_string());
            let manner = Manner {
                insecure: self.insecure,
                save_to,
                limit: MAX_DOWNLOAD,
                ..within(self.timeout, 300)
            };
            match request(&self.url, &self.query_params, &self.headers).call(&manner)?.status {
                200..300 => Ok(Outcome::succeeded()),
                status => {
                    Ok(Outcome::failed(format_args!("HTTP request failed with status {status}"))
                        .polling(Duration::ZERO))
                }
            }
        })
    }
}

impl Perform for OciDownload {
    fn fault(&self) -> Option<String> {
        tag_of(&self.image_ref).is_none().then(|| "imageRef: it needs a tag or a digest".into())
    }

    fn perform(self, _: &StepContext) -> Result<Outcome> {
        unless_taken(&self.out_path, self.allow_overwrite, || {
            tools::oci_download(
                &self.image_ref,
                self.media_type.given(),
                &self.out_path,
                self.insecure,
            )
            .map(|()| Outcome::succeeded())
        })
    }
}

impl Perform for OciPush {
    fn fault(&self) -> Option<String> {
        let source =
            tag_of(&self.src_ref).is_none().then_some("srcRef: it needs a tag or a digest");
        let is_tagged = tag_of(&self.dest_ref).is_some() && !self.dest_ref.contains('@');
        source.or((!is_tagged).then_some("destRef: it needs a tag")).map(Into::into)
    }

    fn perform(self, _: &StepContext) -> Result<Outcome> {
        let digest = tools::oci_copy(
            &self.src_ref,
            &self.dest_ref,
            &Vec::from_iter(self.annotations),
            self.insecure,
        )?;
        let image = self.dest_ref.trim_start_matches("oci://");
        Outcome::succeeded()
            .with_output(&json!({"image": image, "digest": digest, "tag": tag_of(image)}))
    }
}

fn tag_of(reference: &str) -> Option<&str> {
    given(reference.rsplit('/').next()?.rsplit_once(':')?.1)
}

fn unless_taken(
    path: &str,
    may_overwrite: bool,
    download: impl FnOnce() -> Result<Outcome>,
) -> Result<Outcome> {
    if !may_overwrite && workspace::inspect(path)?.is_some() {
        return Ok(Outcome::errored(format_args!(
            "file already exists at {path} and overwrite is not allowed"
        )));
    }
    download()
}

fn request(url: &str, query: &[Pair], headers: &[Pair]) -> Request {
    let mut url = url.split('#').next().unwrap_or_default().to_owned();
    if !query.is_empty() {
        let (address, own) = url.split_once('?').unwrap_or((&url, ""));
        let mut pairs: Vec<_> = form_urlencoded::parse(own.as_bytes()).into_owned().collect();
        pairs.extend(query.iter().map(|pair| (pair.name.to_string(), pair.value.to_string())));
        pairs.sort_by(|left, right| left.0.cmp(&right.0));
        url = format!(
            "{address}?{}",
            form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
        );
    }
    headers.iter().fold(Request::get(&url), |request, pair| request.header(&pair.name, &pair.value))
}

fn within(timeout: Option<Interval>, seconds: u64) -> Manner {
    // For Go, zero is no limit.
    let milliseconds =
        interval_or(timeout, seconds).as_millis().try_into().ok().filter(|it| *it > 0);
    Manner { timeout_milliseconds: milliseconds.unwrap_or(u32::MAX), ..Manner::default() }
}
