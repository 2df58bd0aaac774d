package dev.ringway.internal.health.control;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.Quorum;
import dev.ringway.internal.health.monitor.MonitorMessage;
import dev.ringway.internal.health.monitor.Round;
import dev.ringway.internal.support.Host;
import dev.ringway.internal.support.net.Handshake;
import dev.ringway.internal.support.net.WireReader;
import dev.ringway.internal.support.net.WireWriter;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/** Turns a message into a tag and its fields, and back. A change here needs a new {@link Handshake#VERSION}. */
final class MessageCodec {
    private MessageCodec() {}

    static byte[] encode(ControlMessage message) {
        WireWriter out = new WireWriter();
        switch (message) {
            case ControlMessage.Register m ->
                put(m.job(), put(m.member(), out.put(1).put(m.rank()).put(m.size())))
                        .put(m.terms().settings(), (setting, to) -> to.put(setting))
                        .put(m.timeoutMillis());
            case ControlMessage.Members m -> out.put(2).put(m.members(), MessageCodec::put);
            case ControlMessage.Refusal m -> put(m.failure(), out.put(3)).put(m.again());
            case ControlMessage.Introduce m -> put(m.member(), out.put(4)).put(m.receiverIncarnation());
            case ControlMessage.Heartbeat _ -> out.put(5);
            case ControlMessage.Goodbye _ -> out.put(6);
            case ControlMessage.Evict m -> out.put(7).put(m.text());
            case ControlMessage.Envelope m -> put(m.message(), out.put(8).put(m.group()));
            case ControlMessage.LaneRequest m -> out.put(9).put(m.group()).put(m.channel());
            case ControlMessage.LaneOffer m ->
                out.put(10)
                        .put(m.group())
                        .put(m.channel())
                        .put(m.rank())
                        .put(m.transport())
                        .put(m.parameters().bytes());
            case ControlMessage.LaneAnswer m ->
                out.put(11).put(m.accepted()).put(m.parameters().bytes());
            case ControlMessage.Inspect m -> out.put(12).put(m.windowMillis()).put(m.json());
            case ControlMessage.Report m -> out.put(13).put(m.text());
            case ControlMessage.Waiting m -> out.put(14).put(m.text());
            case ControlMessage.Apply m ->
                put(m.member(), out.put(15)).put(m.terms().settings(), (setting, to) -> to.put(setting));
            case ControlMessage.Offer m ->
                out.put(16)
                        .put(m.group())
                        .put(m.members(), MessageCodec::put)
                        .put(m.oldSize())
                        .put(m.history(), (line, to) -> to.put(line));
            case ControlMessage.Verdict m -> out.put(17).put(m.admitted());
            case ControlMessage.TracePoll m ->
                out.put(18).put(m.session()).put(m.capacity()).put(m.limit()).put(m.sentAt());
            case ControlMessage.TraceBatch m ->
                out.put(19)
                        .put(m.session())
                        .put(m.last())
                        .put(m.polledAt())
                        .put(m.arrivedAt())
                        .put(m.sentAt())
                        .put(m.calls().bytes());
        }
        return out.toBytes();
    }

    static ControlMessage decode(ByteBuffer bytes) throws IOException {
        WireReader in = new WireReader(bytes);
        return switch (in.getInt()) {
            case 1 ->
                new ControlMessage.Register(in.getInt(), in.getInt(), member(in), job(in), terms(in), in.getLong());
            case 2 -> new ControlMessage.Members(in.getList(MessageCodec::member));
            case 3 -> new ControlMessage.Refusal(failure(in), in.getBoolean());
            case 4 -> new ControlMessage.Introduce(member(in), in.getLong());
            case 5 -> new ControlMessage.Heartbeat();
            case 6 -> new ControlMessage.Goodbye();
            case 7 -> new ControlMessage.Evict(in.getString());
            case 8 -> new ControlMessage.Envelope(in.getLong(), message(in));
            case 9 -> new ControlMessage.LaneRequest(in.getLong(), in.getInt());
            case 10 ->
                new ControlMessage.LaneOffer(
                        in.getLong(),
                        in.getInt(),
                        in.getInt(),
                        in.getString(),
                        new ControlMessage.Parameters(in.getBytes()));
            case 11 -> new ControlMessage.LaneAnswer(in.getBoolean(), new ControlMessage.Parameters(in.getBytes()));
            case 12 -> new ControlMessage.Inspect(in.getLong(), in.getBoolean());
            case 13 -> new ControlMessage.Report(in.getString());
            case 14 -> new ControlMessage.Waiting(in.getString());
            case 15 -> new ControlMessage.Apply(member(in), terms(in));
            case 16 ->
                new ControlMessage.Offer(
                        in.getLong(), in.getList(MessageCodec::member), in.getInt(), in.getList(WireReader::getString));
            case 17 -> new ControlMessage.Verdict(in.getBoolean());
            case 18 -> new ControlMessage.TracePoll(in.getLong(), in.getInt(), in.getInt(), in.getLong());
            case 19 ->
                new ControlMessage.TraceBatch(
                        in.getLong(),
                        in.getBoolean(),
                        in.getLong(),
                        in.getLong(),
                        in.getLong(),
                        new ControlMessage.Parameters(in.getBytes()));
            default -> throw new ProtocolException("an unknown message");
        };
    }

    private static void put(MonitorMessage message, WireWriter out) {
        switch (message) {
            case MonitorMessage.Ready n -> out.put(1).put(n.distance()).put(n.reply());
            case MonitorMessage.Failed n ->
                put(n.failure(), out.put(2)).put(n.lost()).put(n.certain());
            case MonitorMessage.Leave n -> out.put(3).put(n.calls()).put(n.movedOn());
            case MonitorMessage.Query n -> out.put(4).put(n.call()).put(n.poll());
            case MonitorMessage.Answer n ->
                out.put(5)
                        .put(n.query().call())
                        .put(n.query().poll())
                        .put(n.started())
                        .put(n.signature())
                        .put(n.description())
                        .put(n.position())
                        .put(n.blockedIn().isBlocked())
                        .put(n.blockedIn().call())
                        .put(n.blockedIn().ranks());
            case MonitorMessage.Vote n ->
                put(n.round(), out.put(6)).put(n.value()).put(n.excluded()).put(n.ended());
            case MonitorMessage.AskForVote n -> put(n.round(), out.put(7));
            case MonitorMessage.Decision n ->
                put(n.round(), out.put(8))
                        .put(n.value())
                        .put(n.survivors())
                        .put(n.quorum().absent())
                        .put(n.quorum().lowestAbsent());
            case MonitorMessage.Denial n -> put(n.failure(), put(n.round(), out.put(9)));
        }
    }

    private static MonitorMessage message(WireReader in) throws IOException {
        return switch (in.getInt()) {
            case 1 -> new MonitorMessage.Ready(in.getInt(), in.getBoolean());
            case 2 -> new MonitorMessage.Failed(failure(in), in.getBoolean(), in.getBoolean());
            case 3 -> new MonitorMessage.Leave(in.getLong(), in.getBoolean());
            case 4 -> new MonitorMessage.Query(in.getLong(), in.getInt());
            case 5 ->
                new MonitorMessage.Answer(
                        new MonitorMessage.Query(in.getLong(), in.getInt()),
                        in.getLong(),
                        in.getLong(),
                        in.getString(),
                        in.getString(),
                        new MonitorMessage.Blocked(in.getBoolean(), in.getLong(), in.getInts()));
            case 6 -> new MonitorMessage.Vote(round(in), in.getBoolean(), in.getInts(), in.getInts());
            case 7 -> new MonitorMessage.AskForVote(round(in));
            case 8 ->
                new MonitorMessage.Decision(
                        round(in), in.getBoolean(), in.getInts(), new Quorum(in.getInt(), in.getBoolean()));
            case 9 -> new MonitorMessage.Denial(round(in), failure(in));
            default -> throw new ProtocolException("an unknown monitor message");
        };
    }

    private static WireWriter put(Round round, WireWriter out) {
        return out.put(round.kind().ordinal()).put(round.number());
    }

    private static Round round(WireReader in) throws IOException {
        return new Round(in.getOneOf(Round.Kind.values()), in.getInt());
    }

    private static JoinTerms terms(WireReader in) throws IOException {
        return new JoinTerms(in.getList(WireReader::getString));
    }

    private static WireWriter put(Failure failure, WireWriter out) {
        return out.put(failure.reason().ordinal()).put(failure.ranks()).put(failure.text());
    }

    private static Failure failure(WireReader in) throws IOException {
        return new Failure(in.getOneOf(Reason.values()), in.getInts(), in.getString());
    }

    private static WireWriter put(Member member, WireWriter out) {
        return out.put(member.address().getAddress())
                .put(member.address().getPort())
                .put(member.incarnation())
                .put(member.firstRank())
                .put(member.host().id())
                .put(member.host().name())
                .put(member.pid())
                .put(member.cpus())
                .put(member.processors());
    }

    private static WireWriter put(JobIdentity job, WireWriter out) {
        return out.put(job.name())
                .put(job.launcherJob())
                .put(job.program())
                .put(job.argumentsHash())
                .put(job.folder())
                .put(job.allocation());
    }

    private static JobIdentity job(WireReader in) throws IOException {
        return new JobIdentity(
                in.getString(), in.getString(), in.getString(), in.getInt(), in.getString(), in.getString());
    }

    private static Member member(WireReader in) throws IOException {
        return new Member(
                new InetSocketAddress(in.getAddress(), in.getInt() & 0xFFFF),
                in.getLong(),
                in.getInt(),
                new Host(in.getString(), in.getString()),
                in.getLong(),
                in.getString(),
                in.getInt());
    }
}
