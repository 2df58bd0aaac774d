package dev.ringway.internal.watch;

import static java.util.Objects.requireNonNullElse;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.text.Log;
import dev.ringway.internal.text.Words;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One rank's view of its group's health. The first failure that it learns of stands, and is passed to its neighbours, so
 * it reaches all ranks in log n steps. Owned by the control thread, except where a method says otherwise.
 */
public final class Monitor {
    /** How long a symptom waits for the news that explains it. */
    public static final long SUSPICION_NANOS = 700_000_000;

    /** How long a founding goes on after a failure, as a rank that ended it early may have failed the group since. */
    private static final long FOUNDING_GRACE_NANOS = 500_000_000;

    /** After how long without progress a call is warned of, and fails. */
    public record Patience(long warnNanos, long timeoutNanos) {}

    /** The ranks that carry on, and the electorate of their group for as long as it has not been founded. */
    public record Survivors(List<Integer> ranks, Electorate electorate) {}

    private final Standing standing;
    private final Post post;
    private final Patience patience;
    private final Founding founding;
    private final Inquiry inquiry;
    private final Agreement agreement;
    private final CompletableFuture<Failure> verdict = new CompletableFuture<>();
    private final Electorate electorate;
    private volatile @Nullable Failure failure;
    private Notice.@Nullable Failed announced;
    private @Nullable Failure suspected;

    public Monitor(int rank, int size, Post post, Journal journal, Patience patience, Electorate electorate) {
        this.standing = new Standing(rank, size);
        this.post = post;
        this.patience = patience;
        this.electorate = electorate;
        this.founding = new Founding(standing, post);
        this.inquiry = new Inquiry(standing, post, journal, patience, this::fail);
        this.agreement = new Agreement(standing, post);
    }

    /** Returns the group's failure, or null. Any thread may call this. */
    public @Nullable Failure failure() {
        return failure;
    }

    /** Returns the group's failure to come. Any thread may call this. */
    public CompletableFuture<Failure> verdict() {
        return verdict;
    }

    /** Sets the failure, unless there is one, and returns the one that stands. Any thread may call this before {@link #fail}. */
    public synchronized Failure latch(Failure first) {
        Failure stands = requireNonNullElse(failure, first);
        failure = stands;
        verdict.complete(stands);
        return stands;
    }

    /** Returns whether the founding barrier ended, once that is known. Any thread may call this. */
    public CompletableFuture<Boolean> founded() {
        return founding.outcome;
    }

    /** Returns who is left, after {@link #shrink}. Any thread may call this. */
    public CompletableFuture<Survivors> survivors() {
        return agreement.outcome;
    }

    public void found() {
        founding.advance();
        // The alarm outlives most groups, and must not keep them in memory.
        WeakReference<Monitor> self = new WeakReference<>(this);
        if (!founding.outcome.isDone()) {
            post.schedule(
                    patience.timeoutNanos(),
                    () -> Optional.ofNullable(self.get()).ifPresent(Monitor::timeFoundingOut));
        }
        review();
    }

    private void timeFoundingOut() {
        if (!founding.outcome.isDone()) {
            fail(new Failure(
                    Reason.TIMEOUT,
                    founding.awaited(),
                    "rank " + standing.rank + " has waited " + Words.duration(patience.timeoutNanos()) + " for "
                            + Words.ranks(founding.awaited()) + " to found the group"));
        }
    }

    public void receive(int from, Notice notice) {
        switch (notice) {
            case Notice.Ready ready -> founding.receive(from, ready);
            case Notice.Failed failed -> fail(failed);
            case Notice.Bye bye ->
                depart(
                        from,
                        bye.calls(),
                        !bye.movedOn(),
                        "left the group after " + bye.calls() + (bye.calls() == 1 ? " call" : " calls"));
            case Notice.Query query -> post.send(from, inquiry.answer(query));
            case Notice.Answer answer -> {
                inquiry.receive(from, answer);
                if (suspected != null
                        && suspected.reason() == Reason.MISMATCH
                        && suspected.ranks().contains(from)
                        && answer.signature() != 0) {
                    fail(suspected);
                }
            }
            case Notice.Enlist _, Notice.Poll _, Notice.Decision _, Notice.Denial _ -> agreement.receive(from, notice);
        }
        review();
    }

    /** Notes that the connection to a rank has ended for good. */
    public void gone(int rank, Loss loss) {
        if (standing.departures.containsKey(rank)) {
            return;
        }
        if (loss.kind() == Loss.Kind.ABSENT) {
            depart(rank, Standing.UNKNOWN, loss.certain(), loss.text());
        } else {
            fail(new Notice.Failed(
                    new Failure(Reason.PEER_LOST, List.of(rank), "rank " + rank + " " + loss.text()), loss.certain()));
        }
        review();
    }

    /** Notes that another rank has given this one up, and so will not hear it. */
    public void expelled(String text) {
        fail(new Failure(Reason.PEER_LOST, List.of(standing.rank), "rank " + standing.rank + " " + text));
    }

    public void stalled(Stall stall) {
        if (failure == null) {
            inquiry.stalled(stall);
        }
    }

    /**
     * Fails the group because of a symptom, such as a broken lane, unless a better account comes soon.
     *
     * @param call the collective that met it, or 0
     */
    public void suspect(Failure symptom, long call) {
        suspected = symptom;
        if (symptom.reason() == Reason.MISMATCH && call > 0) {
            inquiry.askAgain(call, symptom.ranks());
        } else if (symptom.reason() != Reason.PEER_LOST) {
            fail(symptom);
        }
        post.schedule(SUSPICION_NANOS, () -> {
            if (failure == null) {
                fail(symptom);
            }
        });
        review();
    }

    public void fail(Failure cause) {
        fail(new Notice.Failed(cause, false));
    }

    private void fail(Notice.Failed news) {
        Failure cause = news.failure();
        if (cause.reason() == Reason.PEER_LOST) {
            cause.ranks().stream()
                    .filter(rank -> rank != standing.rank)
                    .forEach(rank -> standing.exclude(rank, news.certain()));
            if (cause.ranks().contains(standing.rank)) {
                agreement.conclude(new Notice.Denial(cause));
            }
        }
        Failure first = latch(cause);
        if (announced == null) {
            boolean certain = !first.ranks().isEmpty() && standing.ended.containsAll(first.ranks());
            Notice.Failed announcement = new Notice.Failed(first, certain);
            announced = announcement;
            Log.debug("the group of rank " + standing.rank + " failed: " + first);
            standing.neighbours().forEach(rank -> post.send(rank, announcement));
            post.schedule(FOUNDING_GRACE_NANOS, () -> founding.outcome.complete(false));
        }
        agreement.review();
    }

    private void depart(int rank, long calls, boolean certain, String text) {
        standing.departures.putIfAbsent(rank, new Standing.Departure(calls, post.now(), text));
        standing.exclude(rank, certain);
    }

    /** Fails the group if a rank that has left explains a symptom or holds up the founding. */
    private void review() {
        List<Integer> needed = !founding.outcome.isDone()
                ? founding.awaited()
                : suspected != null && suspected.reason() == Reason.PEER_LOST ? suspected.ranks() : List.of();
        for (int rank : needed) {
            Standing.Departure departure = standing.departures.get(rank);
            if (departure != null && failure == null) {
                fail(new Failure(
                        Reason.PEER_LOST,
                        List.of(rank),
                        "rank " + rank + " " + departure.text() + ", but rank " + standing.rank + " still needs it"));
            }
        }
        agreement.review();
    }

    /** Starts to agree on {@link #survivors}. */
    public void shrink() {
        agreement.begin(founding.outcome.getNow(false) ? Electorate.OWN : electorate, patience.timeoutNanos());
    }

    /** Reports where every rank is, a line for each set of ranks that are in one place. */
    public void inspect(Consumer<String> report) {
        inquiry.rollCall(0, IntStream.range(0, standing.size).boxed().toList(), roll -> {
            Failure failed = failure;
            report.accept(
                    (failed == null ? "" : ", failed with " + failed.reason() + ": " + failed.text()) + roll.lines());
        });
    }

    /**
     * Tells the connected ranks that this one leaves.
     *
     * @param calls how many collectives it completed
     * @return what to tell any rank that asks later
     */
    public List<Notice> leave(long calls) {
        Notice decided = agreement.verdict() instanceof Notice.Decision decision ? decision : null;
        List<Notice> lastWords = Stream.of(announced, decided, new Notice.Bye(calls, decided != null))
                .filter(Objects::nonNull)
                .<Notice>map(Objects::requireNonNull)
                .toList();
        IntStream.range(0, standing.size)
                .filter(rank -> rank != standing.rank && post.isLinked(rank))
                .forEach(rank -> lastWords.forEach(notice -> post.send(rank, notice)));
        return lastWords;
    }
}
