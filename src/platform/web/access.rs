//! Who may use the panel.
//!
//! Any site that the player visits can send requests to loopback. It gives itself away by its `Origin`, or, if it has
//! pointed a name of its own at this machine, by the `Host`. From beyond the machine a token is needed as well.

use super::http::{Refusal, Request};
use anyhow::{Result, ensure};
use std::io::Read;
use std::net::{IpAddr, SocketAddr};

const SHORTEST_TOKEN: usize = 16;

pub struct Access {
    address: SocketAddr,
    machine_name: String,
    token: Option<String>,
}

impl Access {
    pub fn new(address: SocketAddr, token: Option<String>) -> Result<Self> {
        let is_usable = |token: &String| {
            token.len() >= SHORTEST_TOKEN
                && token.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        };
        ensure!(
            token.as_ref().is_none_or(is_usable),
            "TUTTI_WEB_TOKEN must be {SHORTEST_TOKEN} or more letters, digits, - and _"
        );
        let token =
            if token.is_none() && !address.ip().is_loopback() { Some(random_token()?) } else { token };
        let machine_name =
            std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_else(|_| "localhost".into());
        Ok(Self { address, machine_name: machine_name.trim().to_ascii_lowercase(), token })
    }

    pub fn url(&self) -> String {
        let query = self.token.as_ref().map(|token| format!("?token={token}")).unwrap_or_default();
        if self.address.ip().is_unspecified() {
            format!("http://{}:{}/{query}", self.machine_name, self.address.port())
        } else {
            format!("http://{}/{query}", self.address)
        }
    }

    /// `reached_at` is the address of ours that the client connected to.
    pub fn admit(&self, request: &Request, reached_at: IpAddr) -> Result<(), Refusal> {
        let host = request.header("host").filter(|host| self.is_ours(host, reached_at));
        let host = host.ok_or(Refusal::new(403, "The panel does not answer to that host name."))?;
        if request.header("origin").is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
            return Err(Refusal::new(403, "The panel takes no requests from other sites."));
        }
        let Some(token) = &self.token else { return Ok(()) };
        let prefix = format!("{}=", self.cookie_name());
        let cookies = request.header("cookie").into_iter().flat_map(|cookies| cookies.split(';'));
        let remembered = cookies.filter_map(|cookie| cookie.trim().strip_prefix(&prefix).map(String::from));
        if remembered.chain(request.parameter("token")).any(|offered| are_equal(&offered, token)) {
            return Ok(());
        }
        Err(Refusal::new(403, "Open the whole address that Tutti printed, with its token."))
    }

    /// Lets the page's own requests in, and lets the page take the token out of the address bar.
    pub fn cookie_header(&self) -> String {
        let header =
            |token| format!("Set-Cookie: {}={token}; HttpOnly; SameSite=Strict\r\n", self.cookie_name());
        self.token.as_ref().map(header).unwrap_or_default()
    }

    /// Browsers share cookies between ports.
    fn cookie_name(&self) -> String {
        format!("tutti{}", self.address.port())
    }

    /// Any port will do, since a tunnel may change it.
    fn is_ours(&self, host: &str, reached_at: IpAddr) -> bool {
        let with_port = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
        let name = with_port.map_or(host, |(name, _)| name).to_ascii_lowercase();
        match name.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(ip) => ip.is_loopback() || [reached_at.to_canonical(), self.address.ip()].contains(&ip),
            Err(_) if self.token.is_none() => name == "localhost",
            Err(_) => {
                name == "localhost" || name.strip_suffix(".local").unwrap_or(&name) == self.machine_name
            }
        }
    }
}

fn random_token() -> Result<String> {
    let mut bytes = [0; 16];
    std::fs::File::open("/dev/urandom")?.read_exact(&mut bytes)?;
    Ok(format!("{:032x}", u128::from_ne_bytes(bytes)))
}

/// Takes as long wherever the first difference is.
fn are_equal(a: &str, b: &str) -> bool {
    a.len() == b.len()
        && a.bytes().zip(b.bytes()).fold(0, |differences, (a, b)| std::hint::black_box(differences | a ^ b))
            == 0
}
