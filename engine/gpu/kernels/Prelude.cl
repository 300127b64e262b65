// What differs between OpenCL C and CUDA C. The other files use only these words and what the two have in common.
// Kernels run in groups of GroupSize threads along one axis, and index an array with 32 bits, which divide far faster.

#ifdef __CUDACC__
#define KERNEL extern "C" __global__ void __launch_bounds__(GroupSize)
#define FUNCTION static __device__ inline
#define GLOBAL
#define SHARED __shared__
#define SHARED_POINTER
#define GROUP ((int)blockIdx.x)
#define LANE ((int)threadIdx.x)
#define SYNCHRONISE() __syncthreads()
#define BITS_OF(value) __float_as_uint(value)
#define FLOAT_OF(bits) __uint_as_float(bits)
typedef long long Offset;
#else
#define KERNEL __kernel __attribute__((reqd_work_group_size(GroupSize, 1, 1))) void
#define FUNCTION static inline
#define GLOBAL __global
#define SHARED __local
#define SHARED_POINTER __local
#define GROUP ((int)get_group_id(0))
#define LANE ((int)get_local_id(0))
#define SYNCHRONISE() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define BITS_OF(value) as_uint(value)
#define FLOAT_OF(bits) as_float(bits)
typedef long Offset;
#endif

// A View arrives as a buffer and an offset, since OpenCL's host has no pointers to add to. An empty one is null.
#define ARRAY(name) GLOBAL float* name, Offset name##Offset
#define OPEN(name) name += name##Offset

// For a kernel with a thread for each of `count` items.
#define ITEM(index)                                                                                                    \
    const int index = GROUP * GroupSize + LANE;                                                                        \
    if (index >= count)                                                                                                \
    return

#define ENDLESS FLOAT_OF(0x7f800000u)

FUNCTION float sigmoid(float x)
{
    return 1.0f / (1.0f + exp(-x));
}

// A team is a run of lanes, a power of two, that share one item. Every lane of the group must make the call, and gets
// its own team's result. The order of the terms is fixed, so the bits are too.
FUNCTION float reduceTeam(SHARED_POINTER float* cells, int team, bool takesLargest, float value)
{
    const int member = LANE & (team - 1);
    cells[LANE] = value;
    SYNCHRONISE();
    for (int span = team / 2; span > 0; span /= 2) {
        if (member < span)
            cells[LANE] = takesLargest ? fmax(cells[LANE], cells[LANE + span]) : cells[LANE] + cells[LANE + span];
        SYNCHRONISE();
    }
    const float result = cells[LANE - member];
    SYNCHRONISE();
    return result;
}

// For a kernel with a team for each of `count` items. Spare teams stay, with no item, to meet the others' barriers.
#define TEAM_ITEM(index)                                                                                               \
    SHARED float cells[GroupSize];                                                                                     \
    const int index = GROUP * (GroupSize / team) + LANE / team;                                                        \
    const int member = LANE & (team - 1);                                                                              \
    const bool hasItem = index < count
#define TEAM_SUM(value) reduceTeam(cells, team, false, value)
#define TEAM_LARGEST(value) reduceTeam(cells, team, true, value)
