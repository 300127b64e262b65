// The scores are [samples, queries, keys], and their queries are the steps from `firstQuery` on.
KERNEL scaleAndMask(int count, int keys, int firstQuery, int queries, int isCausal, float factor, ARRAY(scores))
{
    ITEM(i);
    OPEN(scores);
    scores[i] = isCausal && i % keys > firstQuery + i / keys % queries ? -ENDLESS : factor * scores[i];
}
