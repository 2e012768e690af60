//! One node of the graph: its topics, its clock and its waiting.

use std::cell::Cell;
use std::sync::Arc;
use std::task::{Wake, Waker};
use std::thread::Thread;
use std::time::{Duration, SystemTime};

use groundsense::{Error, Observer, Result};
use ros2_client::MessageTypeName;
use ros2_client::builtin_topics::ros_discovery;
use ros2_client::dds::rustdds::policy::{self, ResourceLimits};
use ros2_client::dds::rustdds::{DomainParticipant, GUID, QosPolicies, RTPSEntity, Topic, TopicKind};
use ros2_client::qos::{Durability, History, QosProfile, WhenFull};

use crate::names::Names;
use crate::{Draft, Publisher, Received, RosArguments, Subscription, network};

/// So many latched messages may be unacknowledged, as by a subscriber that has crashed, before more are refused.
const LATCHED_WINDOW: usize = 32;

/// How a topic's messages are delivered. Each holds how many of them are kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Qos {
    /// A subscription that hears any publisher, and may lose messages.
    BestEffort(usize),
    /// A publisher that any subscription hears, unless it asks for past messages.
    Reliable(usize),
    /// Reliable, and a late subscriber gets the latest messages. Some older ones may come before them.
    Latched(usize),
}

impl Qos {
    fn policies(self) -> QosPolicies {
        let reliable = QosProfile::publisher_default().reliability_reliable(WhenFull::Fail);
        let (profile, depth) = match self {
            Self::BestEffort(depth) => (QosProfile::subscription_default(), depth),
            Self::Reliable(depth) => (reliable, depth),
            Self::Latched(depth) => (reliable.durability(Durability::TransientLocal), depth),
        };
        profile.history(History::KeepLast { depth }).into()
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

fn dds_type(kind: &str) -> String {
    let (package, kind) = kind.split_once('/').unwrap_or_default();
    MessageTypeName::new(package, kind).dds_msg_type()
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("DDS failed: {cause}"))
}

/// A node. It belongs to the thread that made it.
pub struct Node {
    names: Names,
    /// Tells the graph which readers and writers are this node's.
    census: Option<Publisher>,
    readers: Vec<GUID>,
    writers: Vec<GUID>,
    clock: Option<Subscription>,
    simulated_time: Cell<f64>,
    participant: DomainParticipant,
}

impl Node {
    /// Joins the graph, under `name` unless that is remapped.
    pub fn new(name: &str, arguments: &RosArguments, observer: &dyn Observer) -> Result<Self> {
        let is_simulated = (arguments.parameters(name)?.iter())
            .any(|own| own.0 == "use_sim_time" && own.1.iter().any(|value| value.eq_ignore_ascii_case("true")));
        let (names, participant) = (arguments.names(name)?, network::join(observer)?);
        let (readers, writers, simulated_time) = Default::default();
        let mut node = Self { names, census: None, readers, writers, clock: None, simulated_time, participant };
        let topic = node.topic(ros_discovery::TOPIC_NAME, "rmw_dds_common/ParticipantEntitiesInfo", Qos::Latched(1))?;
        node.census = Some(node.writer(&topic, Qos::Latched(1))?);
        if is_simulated {
            node.clock = Some(node.subscribe("/clock", "rosgraph_msgs/Clock", Qos::BestEffort(1))?);
        }
        Ok(node)
    }

    /// Its full name: `/robot/terrain`.
    pub fn name(&self) -> String {
        self.names.full()
    }

    /// The full name of `topic`, after remapping.
    pub fn resolve(&self, topic: &str) -> Result<String> {
        self.names.topic(topic)
    }

    /// Whether a rule gives `topic` another name.
    pub fn is_remapped(&self, topic: &str) -> bool {
        self.names.topic(topic) != self.names.expanded(topic)
    }

    fn topic(&self, name: &str, kind: &str, qos: Qos) -> Result<Topic> {
        self.participant.create_topic(name.into(), dds_type(kind), &qos.policies(), TopicKind::NoKey).map_err(failed)
    }

    fn writer(&self, topic: &Topic, qos: Qos) -> Result<Publisher> {
        let group = self.participant.create_publisher(&qos.policies()).map_err(failed)?;
        // Whatever its depth, RustDDS keeps 8,192 messages for a late subscriber, unless it has a limit.
        let bound = if let Qos::Latched(depth) = qos { Some(depth.max(LATCHED_WINDOW) as i32) } else { None };
        let limits =
            bound.map(|most| ResourceLimits { max_samples: most, max_instances: 1, max_samples_per_instance: most });
        let policies =
            limits.map(|limits| qos.policies().modify_by(&QosPolicies::builder().resource_limits(limits).build()));
        Ok(Publisher { writer: group.create_datawriter_no_key(topic, policies).map_err(failed)? })
    }

    /// Subscribes to `topic`, whose type `kind` is spelt as `sensor_msgs/Imu`.
    pub fn subscribe(&mut self, topic: &str, kind: &str, qos: Qos) -> Result<Subscription> {
        self.subscribe_to(self.resolve(topic)?, kind, qos)
    }

    /// The same for a full `name` that has been remapped already.
    pub fn subscribe_to(&mut self, name: String, kind: &str, qos: Qos) -> Result<Subscription> {
        let topic = self.topic(&format!("rt{name}"), kind, qos)?;
        let group = self.participant.create_subscriber(&qos.policies()).map_err(failed)?;
        let reader = group.create_simple_datareader_no_key(&topic, None).map_err(failed)?;
        self.readers.push(reader.guid());
        self.announce();
        Ok(Subscription { topic: name, kind: kind.into(), reader, waker: self.waker() })
    }

    /// Subscribes anew where that suits the topic's publishers better: to the one of `kinds` that they send, reliably
    /// if they all can, since a large message seldom arrives whole otherwise, and with past messages if they all keep
    /// them. `qos` is what `subscription` has.
    pub fn adapt(&mut self, subscription: &mut Subscription, qos: &mut Qos, kinds: &[&str]) -> Result<()> {
        let (name, writers) = (format!("rt{}", subscription.topic), self.participant.discovered_writers());
        let of_kind = |kind: &str| {
            let (all, kind) = (writers.iter().map(|own| &own.publication_topic_data), dds_type(kind));
            all.filter(|own| own.topic_name == name && own.type_name == kind).map(|own| own.qos()).collect::<Vec<_>>()
        };
        let kinds = [&*subscription.kind].into_iter().chain(kinds.iter().copied());
        let Some((kind, offers)) = kinds.map(|kind| (kind, of_kind(kind))).find(|own| !own.1.is_empty()) else {
            return Ok(());
        };
        let (Qos::BestEffort(depth) | Qos::Reliable(depth) | Qos::Latched(depth)) = *qos;
        let best = if offers.iter().any(|own| own.reliability() == Some(policy::Reliability::BestEffort)) {
            Qos::BestEffort(depth)
        } else if offers.iter().all(|own| own.durability() > Some(policy::Durability::Volatile)) {
            Qos::Latched(depth)
        } else {
            Qos::Reliable(depth)
        };
        if (best, kind) != (*qos, &*subscription.kind) {
            self.readers.retain(|own| *own != subscription.reader.guid());
            (*subscription, *qos) = (self.subscribe_to(subscription.topic.clone(), kind, best)?, best);
        }
        Ok(())
    }

    /// Advertises `topic`. A name that starts with `~/` lies under the node's own.
    pub fn advertise(&mut self, topic: &str, kind: &str, qos: Qos) -> Result<Publisher> {
        let name = self.resolve(topic)?;
        let topic = self.topic(&format!("rt{name}"), kind, qos)?;
        let publisher = self.writer(&topic, qos)?;
        self.writers.push(publisher.writer.guid());
        self.announce();
        Ok(publisher)
    }

    /// Ends a publisher, with all that it still holds.
    pub fn withdraw(&mut self, publisher: Publisher) {
        self.writers.retain(|own| *own != publisher.writer.guid());
        self.announce();
    }

    /// Iron shortened the identifiers from 24 bytes to 16, which ros2-client's own node fixes when it is compiled.
    fn announce(&self) {
        let is_old =
            network::setting("ROS_DISTRO").is_some_and(|name| ["foxy", "galactic", "humble"].contains(&&*name));
        let id = |draft: Draft, guid: &GUID| {
            draft.array(guid.to_bytes().map(|byte| [byte])).array(vec![[0]; if is_old { 8 } else { 0 }])
        };
        let name = &self.names.node;
        let named =
            id(Draft::new(), &self.participant.guid()).count(1).string(name.namespace()).string(name.base_name());
        if let Some(census) = &self.census {
            census.publish(named.each(self.readers.iter(), id).each(self.writers.iter(), id));
        }
    }

    /// The name and type of each topic that somebody publishes, this node included.
    pub fn published(&self) -> Vec<(String, String)> {
        let writers = self.participant.discovered_writers().into_iter().map(|own| own.publication_topic_data);
        let mut topics: Vec<(String, String)> = writers
            .filter_map(|own| {
                let kind = own.type_name.strip_suffix('_')?.replace("::msg::dds_::", "/");
                Some((own.topic_name.strip_prefix("rt")?.into(), kind))
            })
            .collect();
        topics.sort();
        topics.dedup();
        topics
    }

    /// ROS time in seconds: the computer's, or with `use_sim_time` that of `/clock`.
    pub fn now(&self) -> f64 {
        let Some(clock) = &self.clock else {
            return SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        };
        if let Some(time) = clock.drain().last().and_then(|tick| tick.cursor().time()) {
            self.simulated_time.set(time);
        }
        self.simulated_time.get()
    }

    /// The ROS time at which `message` arrived.
    pub fn arrival(&self, message: &Received) -> f64 {
        if self.clock.is_some() { self.now() } else { message.arrived as f64 * 1e-9 }
    }

    /// Lets another thread end [`Node::wait`].
    pub fn waker(&self) -> Waker {
        Arc::new(Unpark(std::thread::current())).into()
    }

    /// Sleeps until a message arrives on a subscription that was emptied, or `longest` at most.
    pub fn wait(&self, longest: Duration) {
        std::thread::park_timeout(longest);
    }
}
