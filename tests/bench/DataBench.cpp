#include "core/Files.h"
#include "core/Random.h"
#include "data/Fixtures.h"

#include <QCoreApplication>
#include <QElapsedTimer>
#include <QProcess>
#include <fmt/core.h>

#include <sys/resource.h>

#include <fstream>

/// Measures strata-cli on large data, and exits with 1 where a figure misses its target.
///   DataBench records                   the start of training on a sparse file of 280 GB
///   DataBench check                     checking 100,000 images against 10,000
///   DataBench wait FILE [OPTION...]     the share of time that a run waits for data, after its first epoch
namespace {

namespace fs = std::filesystem;
using namespace strata;
using test::Scratch;

struct Cost {
    double seconds = 0;
    double mebibytes = 0;
};

void start(QProcess& process, const QStringList& arguments)
{
    process.setStandardOutputFile(QProcess::nullDevice());
    process.setProcessChannelMode(QProcess::ForwardedErrorChannel);
    process.start(STRATA_CLI, arguments);
}

void runToEnd(const QStringList& arguments)
{
    QProcess process;
    start(process, arguments);
    if (!process.waitForFinished(-1) || process.exitCode() != 0)
        throw std::runtime_error("strata-cli failed.");
}

double peakMebibytes(const QProcess& process)
{
    std::ifstream status(fmt::format("/proc/{}/status", process.processId()));
    std::string word;
    while (status >> word && word != "VmHWM:") {
    }
    double kibibytes = 0;
    status >> kibibytes;
    return kibibytes / 1024;
}

Cost firstStepOnRecords(std::int64_t records)
{
    const Scratch scratch;
    fs::resize_file(scratch.write("records.bin", ""), records * (1 + 40 * 40 * 40) * sizeof(float));
    std::ofstream index(scratch / "index.csv");
    index << "seriesuid,coordX,coordY,coordZ,class,augmented,subset\n";
    Random random(1, Purpose::Synthesis);
    for (std::int64_t row = 0; row < records; ++row) {
        const std::uint64_t scan = row % 880;
        index << fmt::format("1.3.6.1.4.1.14519.5.2.1.6279.6001.{:030},{:.2f},{:.2f},{:.2f},{},{},subset{}\n", scan,
                             random.uniform(-200, 200), random.uniform(-200, 200), random.uniform(-400, 0),
                             random.below(2), random.below(2), scan % 10);
    }
    index.close();

    QProcess process;
    QElapsedTimer timer;
    timer.start();
    const std::string data = fmt::format(R"(data={{"train": {{"path": "{}", "shape": [40, 40, 40], "index": "{}"}},
        "group": "seriesuid", "folds": {{"count": 10, "column": "subset"}},
        "watch": [{{"name": "positives", "where": "class == 1 and augmented == 0"}}]}})",
                                         (scratch / "records.bin").string(), (scratch / "index.csv").string());
    start(process, {"train", test::sourcePath("resources/templates/nodule-3d.json").c_str(), "--out",
                    (scratch / "run").c_str(), "--set", data.c_str()});
    const fs::path metrics = scratch / "run/metrics.csv";
    while (!fs::exists(metrics) || readFile(metrics).find("train/loss") == std::string::npos) {
        if (process.waitForFinished(20))
            throw std::runtime_error("The run ended before its first step.");
    }
    const Cost cost{static_cast<double>(timer.elapsed()) / 1000, peakMebibytes(process)};
    process.kill();
    process.waitForFinished(-1);
    return cost;
}

bool benchRecords()
{
    const Cost few = firstStepOnRecords(1000);
    const Cost many = firstStepOnRecords(1'100'000);
    fmt::print("1,000 records: first step done after {:.1f} s, peak {:.0f} MiB\n", few.seconds, few.mebibytes);
    fmt::print("1,100,000 records: first step done after {:.1f} s, peak {:.0f} MiB\n", many.seconds, many.mebibytes);
    return many.seconds < 10 && many.mebibytes - few.mebibytes < 300;
}

/// Call it with rising counts: the system tells only the peak of all children so far.
Cost checkImages(int count)
{
    const Scratch scratch;
    Random random(1, Purpose::Synthesis);
    std::vector<std::uint8_t> pixels(28 * 28);
    for (int image = 0; image < count; ++image) {
        std::ranges::generate(pixels, [&] { return random.bits(); });
        const fs::path folder = scratch / fmt::format("images/{}", image % 10);
        fs::create_directories(folder);
        std::ofstream(folder / fmt::format("{}.png", image), std::ios::binary) << test::imageBytes(28, 28, pixels);
    }
    QElapsedTimer timer;
    timer.start();
    runToEnd({"check", test::sourcePath("resources/templates/mlp.json").c_str(), "--set",
              fmt::format(R"(data={{"train": "{}"}})", (scratch / "images").string()).c_str()});
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    const Cost cost{static_cast<double>(timer.elapsed()) / 1000, static_cast<double>(usage.ru_maxrss) / 1024};
    fmt::print("{} images: {:.2f} s, peak {:.0f} MiB\n", count, cost.seconds, cost.mebibytes);
    return cost;
}

bool benchCheck()
{
    const Cost few = checkImages(10'000);
    const Cost many = checkImages(100'000);
    return many.seconds <= 12 * few.seconds && many.mebibytes <= 12 * few.mebibytes;
}

bool benchWait(const QStringList& arguments)
{
    const Scratch scratch;
    runToEnd(QStringList{"train", "--out", (scratch / "run").c_str()} + arguments);
    double sum = 0;
    int count = 0;
    for (const QString& line : QString::fromStdString(readFile(scratch / "run/metrics.csv")).split('\n')) {
        if (const QStringList fields = line.split(',');
            fields.value(3) == "speed/data_wait" && fields[1].toDouble() > 1) {
            sum += fields[4].toDouble();
            ++count;
        }
    }
    if (count == 0)
        throw std::runtime_error("The run must last longer than one epoch.");
    fmt::print("After the first epoch it waited for data {:.3f}% of the time.\n", 100 * sum / count);
    return sum / count < 0.02;
}

} // namespace

int main(int argc, char** argv)
try {
    const QCoreApplication application(argc, argv);
    const QStringList arguments = QCoreApplication::arguments();
    if (arguments.value(1) == "records")
        return benchRecords() ? 0 : 1;
    if (arguments.value(1) == "check")
        return benchCheck() ? 0 : 1;
    if (arguments.value(1) == "wait")
        return benchWait(arguments.mid(2)) ? 0 : 1;
    throw std::runtime_error("Usage: DataBench records | check | wait FILE [OPTION...]");
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
}
