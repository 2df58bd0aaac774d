package dev.ringway.internal.control;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.launch.Host;
import dev.ringway.internal.net.Handshake;
import dev.ringway.internal.net.WireReader;
import dev.ringway.internal.net.WireWriter;
import dev.ringway.internal.watch.Electorate;
import dev.ringway.internal.watch.Failure;
import dev.ringway.internal.watch.Notice;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/** Turns a message into a tag and its fields, and back. A change here needs a new {@link Handshake#VERSION}. */
final class Codec {
    private Codec() {}

    static byte[] encode(Message message) {
        WireWriter out = new WireWriter();
        switch (message) {
            case Message.Enrol m ->
                put(m.member(), out.put(1).put(m.rank()).put(m.size()))
                        .put(m.settings(), (setting, to) -> to.put(setting))
                        .put(m.patienceMillis());
            case Message.Roster m -> out.put(2).put(m.members(), Codec::put);
            case Message.Refusal m -> put(m.failure(), out.put(3)).put(m.again());
            case Message.Introduce m -> out.put(4).put(m.member());
            case Message.Heartbeat _ -> out.put(5);
            case Message.Farewell _ -> out.put(6);
            case Message.Expulsion m -> out.put(7).put(m.text());
            case Message.Envelope m -> put(m.notice(), out.put(8).put(m.group()));
            case Message.LaneRequest m -> out.put(9).put(m.group()).put(m.channel());
            case Message.LaneOffer m ->
                out.put(10)
                        .put(m.group())
                        .put(m.channel())
                        .put(m.rank())
                        .put(m.transport())
                        .put(m.terms().bytes());
            case Message.LaneAnswer m ->
                out.put(11).put(m.accepted()).put(m.terms().bytes());
            case Message.Inspect _ -> out.put(12);
            case Message.Report m -> out.put(13).put(m.text());
        }
        return out.toBytes();
    }

    static Message decode(ByteBuffer bytes) throws IOException {
        WireReader in = new WireReader(bytes);
        return switch (in.getInt()) {
            case 1 ->
                new Message.Enrol(
                        in.getInt(), in.getInt(), member(in), in.getList(WireReader::getString), in.getLong());
            case 2 -> new Message.Roster(in.getList(Codec::member));
            case 3 -> new Message.Refusal(failure(in), in.getBoolean());
            case 4 -> new Message.Introduce(in.getInt());
            case 5 -> new Message.Heartbeat();
            case 6 -> new Message.Farewell();
            case 7 -> new Message.Expulsion(in.getString());
            case 8 -> new Message.Envelope(in.getLong(), notice(in));
            case 9 -> new Message.LaneRequest(in.getLong(), in.getInt());
            case 10 ->
                new Message.LaneOffer(
                        in.getLong(), in.getInt(), in.getInt(), in.getString(), new Message.Terms(in.getBytes()));
            case 11 -> new Message.LaneAnswer(in.getBoolean(), new Message.Terms(in.getBytes()));
            case 12 -> new Message.Inspect();
            case 13 -> new Message.Report(in.getString());
            default -> throw new ProtocolException("an unknown message");
        };
    }

    private static void put(Notice notice, WireWriter out) {
        switch (notice) {
            case Notice.Ready n -> out.put(1).put(n.distance()).put(n.reply());
            case Notice.Failed n -> put(n.failure(), out.put(2)).put(n.certain());
            case Notice.Bye n -> out.put(3).put(n.calls()).put(n.movedOn());
            case Notice.Query n -> out.put(4).put(n.call()).put(n.roll());
            case Notice.Answer n ->
                out.put(5)
                        .put(n.query().call())
                        .put(n.query().roll())
                        .put(n.started())
                        .put(n.signature())
                        .put(n.description())
                        .put(n.whereabouts());
            case Notice.Enlist n -> out.put(6).put(n.excluded()).put(n.ended());
            case Notice.Poll _ -> out.put(7);
            case Notice.Decision n ->
                out.put(8)
                        .put(n.survivors())
                        .put(n.electorate().absent())
                        .put(n.electorate().lowestAbsent());
            case Notice.Denial n -> put(n.failure(), out.put(9));
        }
    }

    private static Notice notice(WireReader in) throws IOException {
        return switch (in.getInt()) {
            case 1 -> new Notice.Ready(in.getInt(), in.getBoolean());
            case 2 -> new Notice.Failed(failure(in), in.getBoolean());
            case 3 -> new Notice.Bye(in.getLong(), in.getBoolean());
            case 4 -> new Notice.Query(in.getLong(), in.getInt());
            case 5 ->
                new Notice.Answer(
                        new Notice.Query(in.getLong(), in.getInt()),
                        in.getLong(),
                        in.getLong(),
                        in.getString(),
                        in.getString());
            case 6 -> new Notice.Enlist(in.getInts(), in.getInts());
            case 7 -> new Notice.Poll();
            case 8 -> new Notice.Decision(in.getInts(), new Electorate(in.getInt(), in.getBoolean()));
            case 9 -> new Notice.Denial(failure(in));
            default -> throw new ProtocolException("an unknown notice");
        };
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
                .put(member.host().id())
                .put(member.host().name())
                .put(member.pid())
                .put(member.cpus())
                .put(member.processors());
    }

    private static Member member(WireReader in) throws IOException {
        return new Member(
                new InetSocketAddress(in.getAddress(), in.getInt() & 0xFFFF),
                new Host(in.getString(), in.getString()),
                in.getLong(),
                in.getString(),
                in.getInt());
    }
}
