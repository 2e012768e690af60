//! Joins the DDS domain that the environment names, and goes no further than it allows.

use std::net::Ipv4Addr;

use groundsense::{Error, Notice, Observer, Result};
use ros2_client::dds::rustdds::{DomainParticipant, DomainParticipantBuilder};

/// Above this, RTPS's ports do not fit in 16 bits.
const LAST_DOMAIN: u16 = 232;
const UNREAD: [&str; 4] =
    ["ROS_STATIC_PEERS", "CYCLONEDDS_URI", "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"];

pub fn setting(name: &str) -> Option<String> {
    Some(std::env::var_os(name)?.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}

/// Going on without these would publish in the clear, or where the user's own nodes do not.
fn refuse_what_is_not_spoken() -> Result<()> {
    let cause = if setting("ROS_SECURITY_ENABLE").is_some_and(|value| value.eq_ignore_ascii_case("true")) {
        "ROS_SECURITY_ENABLE is true, and this node can neither authenticate nor encrypt"
    } else if setting("RMW_IMPLEMENTATION").is_some_and(|value| value.contains("zenoh")) {
        "RMW_IMPLEMENTATION is Zenoh, and this node speaks only DDS"
    } else if setting("ROS_DISCOVERY_SERVER").is_some() {
        "ROS_DISCOVERY_SERVER is set, and this node finds others only by DDS's own discovery"
    } else {
        return Ok(());
    };
    Err(Error::new(cause))
}

fn is_local() -> Result<bool> {
    let range = setting("ROS_AUTOMATIC_DISCOVERY_RANGE").unwrap_or("SUBNET".into());
    let is_only_local = setting("ROS_LOCALHOST_ONLY").is_some_and(|value| value != "0");
    match &*range.to_uppercase() {
        "LOCALHOST" => Ok(true),
        "SUBNET" | "SYSTEM_DEFAULT" => Ok(is_only_local),
        "OFF" if is_only_local => Ok(true),
        "OFF" => Err(Error::new("ROS_AUTOMATIC_DISCOVERY_RANGE is OFF, so this node could hear nobody; try LOCALHOST")),
        _ => Err(Error::new(format!(
            "ROS_AUTOMATIC_DISCOVERY_RANGE is {range}, and must be LOCALHOST, SUBNET or SYSTEM_DEFAULT"
        ))),
    }
}

/// RustDDS listens on every interface, and answers whoever reaches it there. Tied to the loopback device, its sockets
/// can neither hear another computer nor send to one.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn confine_sockets() -> std::io::Result<()> {
    use socket2::{Domain, SockRef, Type};

    for entry in std::fs::read_dir("/proc/self/fd")? {
        let Ok(number) = entry?.file_name().to_string_lossy().parse() else { continue };
        // SAFETY: it was open when listed, the participant keeps its sockets for life, and all else is only queried.
        let descriptor = unsafe { std::os::fd::BorrowedFd::borrow_raw(number) };
        let socket = SockRef::from(&descriptor);
        let is_ip = socket.domain().is_ok_and(|domain| [Domain::IPV4, Domain::IPV6].contains(&domain));
        if is_ip && socket.r#type()? == Type::DGRAM {
            socket.bind_device(Some(b"lo"))?;
        }
    }
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn confine_sockets() -> std::io::Result<()> {
    Err(std::io::ErrorKind::Unsupported.into())
}

pub fn join(observer: &dyn Observer) -> Result<DomainParticipant> {
    refuse_what_is_not_spoken()?;
    let (domain, is_local) = (setting("ROS_DOMAIN_ID").unwrap_or("0".into()), is_local()?);
    let number = (domain.parse().ok().filter(|&number| number <= LAST_DOMAIN))
        .ok_or_else(|| Error::new(format!("ROS_DOMAIN_ID is {domain}, and must be from 0 to {LAST_DOMAIN}")))?;
    for name in UNREAD.iter().filter(|name| setting(name).is_some()) {
        observer.notice(Notice::Note(Error::new(format!("{name} is set, and has no effect on this node"))));
    }
    let mut builder = DomainParticipantBuilder::new(number);
    if is_local {
        builder = builder.with_only_networks([Ipv4Addr::LOCALHOST]);
    }
    let participant = builder.build().map_err(|cause| Error::new(format!("cannot join domain {number}: {cause}")))?;
    if is_local {
        confine_sockets().map_err(|cause| {
            Error::new(format!(
                "cannot keep to this computer, as ROS is set to; that needs Linux 5.7 or later: {cause}"
            ))
        })?;
    }
    Ok(participant)
}
