// A Fast DDS peer: publishes the serialised Imu messages of its input, and prints what the terrain node sends, in hex.
// Usage: fastdds_peer DOMAIN MESSAGE_BYTES

#include <cstdio>
#include <cstring>
#include <fastdds/dds/domain/DomainParticipant.hpp>
#include <fastdds/dds/domain/DomainParticipantFactory.hpp>
#include <fastdds/dds/publisher/DataWriter.hpp>
#include <fastdds/dds/publisher/Publisher.hpp>
#include <fastdds/dds/subscriber/DataReader.hpp>
#include <fastdds/dds/subscriber/SampleInfo.hpp>
#include <fastdds/dds/subscriber/Subscriber.hpp>
#include <unistd.h>

using namespace eprosima::fastdds::dds;
using eprosima::fastrtps::rtps::SerializedPayload_t;
using Bytes = std::vector<unsigned char>;

struct Verbatim : TopicDataType {
    explicit Verbatim(const char *name) {
        setName(name);
        m_typeSize = 4096;
        m_isGetKeyDefined = false;
        auto_fill_type_information(false);
        auto_fill_type_object(false);
    }
    bool serialize(void *data, SerializedPayload_t *payload) override {
        auto &bytes = *static_cast<Bytes *>(data);
        std::memcpy(payload->data, bytes.data(), payload->length = bytes.size());
        return true;
    }
    bool deserialize(SerializedPayload_t *payload, void *data) override {
        static_cast<Bytes *>(data)->assign(payload->data, payload->data + payload->length);
        return true;
    }
    std::function<uint32_t()> getSerializedSizeProvider(void *) override { return [] { return 4096; }; }
    void *createData() override { return new Bytes; }
    void deleteData(void *data) override { delete static_cast<Bytes *>(data); }
    bool getKey(void *, InstanceHandle_t *, bool) override { return false; }
};

int main(int, char **words) {
    auto *peer = DomainParticipantFactory::get_instance()->create_participant(atoi(words[1]), PARTICIPANT_QOS_DEFAULT);
    auto topic = [&](const char *name, const char *type) {
        TypeSupport(new Verbatim(type)).register_type(peer);
        return peer->create_topic(name, type, TOPIC_QOS_DEFAULT);
    };
    DataReaderQos reliable;
    reliable.reliability().kind = RELIABLE_RELIABILITY_QOS;
    reliable.history().depth = 400;
    auto *subscriber = peer->create_subscriber(SUBSCRIBER_QOS_DEFAULT);
    DataReader *readers[] = {
        subscriber->create_datareader(topic("rt/terrain/class", "std_msgs::msg::dds_::String_"), reliable),
        subscriber->create_datareader(topic("rt/speed_limit", "nav2_msgs::msg::dds_::SpeedLimit_"), reliable),
    };
    auto *imu = topic("rt/imu", "sensor_msgs::msg::dds_::Imu_");
    auto *writer = peer->create_publisher(PUBLISHER_QOS_DEFAULT)->create_datawriter(imu, DATAWRITER_QOS_DEFAULT);
    for (PublicationMatchedStatus matched; !matched.current_count; sleep(1)) {
        writer->get_publication_matched_status(matched);
    }
    Bytes bytes(atoi(words[2]));
    for (; fread(bytes.data(), bytes.size(), 1, stdin); usleep(1000)) writer->write(&bytes);
    sleep(2);
    SampleInfo info;
    for (auto *reader : readers) {
        while (reader->take_next_sample(&bytes, &info) == ReturnCode_t::RETCODE_OK) {
            for (auto byte : bytes) printf("%02x", byte);
            printf(" ");
        }
        puts("");
    }
    peer->delete_contained_entities();
    DomainParticipantFactory::get_instance()->delete_participant(peer);
}
