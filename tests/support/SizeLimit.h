#pragma once

#include <sys/resource.h>

#include <algorithm>
#include <csignal>

namespace strata::test {

/// While it is on, no file of this process can grow past the size, as on a disk that has filled up.
class SizeLimit {
public:
    SizeLimit() { std::signal(SIGXFSZ, SIG_IGN); }
    ~SizeLimit() { set(RLIM_INFINITY); }

    static void set(rlim_t bytes)
    {
        rlimit limit{};
        getrlimit(RLIMIT_FSIZE, &limit);
        limit.rlim_cur = std::min(bytes, limit.rlim_max);
        setrlimit(RLIMIT_FSIZE, &limit);
    }
};

} // namespace strata::test
