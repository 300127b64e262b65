#include "Fuzzing.h"

#include <QCoreApplication>
#include <fmt/core.h>

/// fuzz-data [COUNT [FIRST_SEED]]: many more rounds than the tests run. Best built with sanitizers.
int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    const QStringList arguments = QCoreApplication::arguments();
    const auto result =
        strata::test::fuzz(arguments.value(2, "1").toULongLong(), arguments.value(1, "100000").toLongLong());
    for (const std::string& failure : result.failures)
        fmt::print("{}\n", failure);
    fmt::print("{} read, {} refused, {} failed\n", result.read, result.refused, result.failures.size());
    return result.failures.empty() && result.read > 0 ? 0 : 1;
}
