package dev.ringway.djl;

import ai.djl.training.dataset.RandomAccessDataset;
import ai.djl.training.dataset.Sampler;
import dev.ringway.Buffer;
import dev.ringway.Group;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.Stream;

/** Gives each rank a run of each batch that rank 0's sampler draws. The runs differ in length by one at most. */
record ShardedSampler(Group group, Sampler whole) implements Sampler {
    /** Batch normalization fails on one sample, so a batch that would leave a rank with fewer goes whole to each. */
    private static final int MIN_SHARE = 2;

    @Override
    public Iterator<List<Long>> sample(RandomAccessDataset dataset) {
        long[] sizes = new long[group.size()];
        group.allGather(Buffer.of(new long[] {dataset.size()}), Buffer.of(sizes));
        if (Arrays.stream(sizes).distinct().count() > 1) {
            throw new IllegalArgumentException(
                    "every rank needs the whole data set, but the ranks have " + Arrays.toString(sizes) + " samples");
        }
        LongBuffer mine = ByteBuffer.wrap(group.scatterBytes(group.rank() == 0 ? draw(dataset) : null, 0))
                .asLongBuffer();
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return mine.hasRemaining();
            }

            @Override
            public List<Long> next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                long[] indices = new long[(int) mine.get()];
                mine.get(indices);
                return Arrays.stream(indices).boxed().toList();
            }
        };
    }

    /** Returns an epoch for each rank: for each batch, the length of the rank's share and then its indices. */
    private List<byte[]> draw(RandomAccessDataset dataset) {
        int ranks = group.size();
        List<ByteArrayOutputStream> epochs =
                Stream.generate(ByteArrayOutputStream::new).limit(ranks).toList();
        whole.sample(dataset).forEachRemaining(batch -> {
            long size = batch.size();
            for (int rank = 0; rank < ranks; rank++) {
                List<Long> share = size < (long) MIN_SHARE * ranks
                        ? batch
                        : batch.subList((int) (size * rank / ranks), (int) (size * (rank + 1) / ranks));
                ByteBuffer bytes =
                        ByteBuffer.allocate((1 + share.size()) * Long.BYTES).putLong(share.size());
                share.forEach(bytes::putLong);
                epochs.get(rank).writeBytes(bytes.array());
            }
        });
        return epochs.stream().map(ByteArrayOutputStream::toByteArray).toList();
    }

    @Override
    public int getBatchSize() {
        return Math.ceilDiv(whole.getBatchSize(), group.size());
    }
}
