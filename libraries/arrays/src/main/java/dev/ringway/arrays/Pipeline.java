package dev.ringway.arrays;

import dev.ringway.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Operators on arrays that run one after another in little memory. A plain product keeps an array between each two
 * operators. Here they take turns with the output and with one or two work arrays, and some work in place.
 */
final class Pipeline {
    /** What a step and its adjoint need for their results. */
    private enum Kind {
        SEPARATE,
        IN_PLACE,
        /** The result is the input under another layout. */
        VIEW
    }

    private record Step(LinearOperator operator, Kind kind) {
        Step adjoint() {
            return new Step(operator.adjoint(), kind);
        }
    }

    private final Layout domain;
    private final List<Step> steps = new ArrayList<>();

    Pipeline(Layout domain) {
        this.domain = domain;
    }

    /** Returns the layout that the steps so far end in. */
    Layout range() {
        return steps.isEmpty() ? domain : steps.getLast().operator.range().asLayout();
    }

    Pipeline then(LinearOperator operator) {
        steps.add(new Step(operator, Kind.SEPARATE));
        return this;
    }

    Pipeline thenInPlace(LinearOperator operator) {
        steps.add(new Step(operator, Kind.IN_PLACE));
        return this;
    }

    Pipeline then(Pipeline others) {
        steps.addAll(others.steps);
        return this;
    }

    /** Redistributes, unless the array is already cut in that way. */
    Pipeline moveTo(Layout target) {
        Layout current = range();
        if (current.equals(target)) {
            return this;
        }
        return current.hasBlocksOf(target) ? viewAs(target) : then(Operators.redistribution(current, target));
    }

    /** Goes on in a layout in which each rank holds the same elements in the same order. */
    Pipeline viewAs(Layout target) {
        BiConsumer<DistributedArray, DistributedArray> keep = (x, y) -> {
            if (x.address() != y.address()) {
                y.copyBlockOf(x);
            }
        };
        steps.add(new Step(LinearOperator.of(range(), target, keep, keep), Kind.VIEW));
        return this;
    }

    Pipeline adjoint() {
        Pipeline adjoint = new Pipeline(range());
        steps.reversed().forEach(step -> adjoint.steps.add(step.adjoint()));
        return adjoint;
    }

    LinearOperator operator() {
        if (steps.size() <= 1) {
            return steps.isEmpty() ? Operators.identity(domain) : steps.getFirst().operator;
        }
        return LinearOperator.of(domain, range(), new Schedule(this), new Schedule(adjoint()))
                .builtFrom(steps.stream().map(Step::operator).toList());
    }

    /** Memory that holds the results of some steps, each at its own time. */
    private static final class Store {
        final DataType type;
        final List<DistributedArray> views = new ArrayList<>();
        long count;

        Store(DataType type) {
            this.type = type;
        }

        void aimAt(DistributedArray memory) {
            for (int i = 0; i < views.size(); i++) {
                views.get(i).aimAt(memory, 0);
            }
        }
    }

    /** The steps in one direction, with a place for each result. */
    private static final class Schedule implements BiConsumer<DistributedArray, DistributedArray> {
        private final List<Step> steps;
        private final DistributedArray[] results;
        private final Store input;
        private final Store output;
        private final List<Store> work = new ArrayList<>();

        /** Places the results from the last to the first, each in the output if that is free and large enough. */
        Schedule(Pipeline pipeline) {
            Layout range = pipeline.range();
            steps = List.copyOf(pipeline.steps);
            results = new DistributedArray[steps.size()];
            output = new Store(range.type());
            input = new Store(pipeline.domain.type());
            long leadingViews = steps.stream()
                    .takeWhile(step -> step.kind == Kind.VIEW)
                    .limit(steps.size() - 1L)
                    .count();
            Store store = output;
            for (int i = steps.size() - 1; i >= 0; i--) {
                Layout result = steps.get(i).operator.range().asLayout();
                if (i < leadingViews) {
                    store = input;
                } else if (i < steps.size() - 1 && steps.get(i + 1).kind == Kind.SEPARATE) {
                    boolean fits = result.type() == range.type() && result.localCount() <= range.localCount();
                    store = fits && store != output ? output : workBesides(store, result.type());
                }
                results[i] = new DistributedArray(result, null, false);
                store.views.add(results[i]);
                store.count = Math.max(store.count, result.localCount());
            }
        }

        private Store workBesides(Store busy, DataType type) {
            for (Store store : work) {
                if (store != busy && store.type == type) {
                    return store;
                }
            }
            work.add(new Store(type));
            return work.getLast();
        }

        @Override
        public void accept(DistributedArray x, DistributedArray y) {
            input.aimAt(x);
            output.aimAt(y);
            runWith(0, x);
        }

        private void runWith(int borrowed, DistributedArray x) {
            if (borrowed < work.size()) {
                Store store = work.get(borrowed);
                try (DistributedArray memory = x.layout().workspace().scratch().staging(store.type, store.count)) {
                    store.aimAt(memory);
                    runWith(borrowed + 1, x);
                }
                return;
            }
            for (int i = 0; i < results.length; i++) {
                steps.get(i).operator.run(i == 0 ? x : results[i - 1], results[i]);
            }
        }
    }
}
