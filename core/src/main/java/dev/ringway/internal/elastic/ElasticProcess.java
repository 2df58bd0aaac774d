package dev.ringway.internal.elastic;

/** What an {@link ElasticLoop} needs of its process. The simulator has its own. Owned by the loop's thread. */
public interface ElasticProcess {
    /** Joins the job, as the settings say or else as a late rank. */
    ElasticGroup join(boolean again);

    /** Copies the state to the snapshot. */
    void save();

    /** Copies the snapshot to the state. */
    void restore();

    long nanoTime();

    /** Waits for a few milliseconds. */
    void pause();
}
