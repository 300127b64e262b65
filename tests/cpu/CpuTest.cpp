#include "Cpu.h"
#include "compute/conformance/SmallConvolutions.h"
#include "core/Machine.h"
#include "core/Random.h"
#include "support/Support.h"

#include <QProcess>

#include <fmt/format.h>

using namespace strata;
using namespace strata::plain;
using test::Cpu;

namespace {

constexpr double rounding = 2e-5;

/// At least one for each kernel, with rows and channels that leave part of a block or a panel over.
std::vector<Convolution> shapes()
{
    std::vector<Convolution> all = {convolution(3, {19, 21}, 16, 64, 1), convolution(2, {21, 23}, 72, 24, 1),
                                    convolution(3, {1811}, 8, 8, 1),     convolution(1, {7, 8, 14}, 200, 168, 1),
                                    convolution(3, {23, 24}, 16, 32, 3), convolution(2, {9, 8}, 12, 10, 3, 2)};
    for (Convolution depthwise :
         {convolution(3, {13, 12}, 40, 40, 3), convolution(2, {9, 10}, 8, 8, 5, 2), convolution(2, {3}, 16, 16, 1)}) {
        depthwise.groups = depthwise.inputChannels;
        depthwise.window.back().padding = {.before = 2, .after = 3};
        all.push_back(depthwise);
    }
    return all;
}

/// Prints what a new process chooses when it is asked for `kernels`, and a digest of what it then computes.
int reportChoice(const std::string& kernels)
{
    Cpu cpu({.threads = 2, .kernels = kernels});
    std::string results;
    for (const Convolution& shape : {convolution(2, {9, 8}, 24, 16, 3, 2), convolution(3, {19, 21}, 16, 64, 1)})
        results += fmt::format("{}", fmt::join(cpu.convolve(Operands(shape)).y, " "));
    fmt::print("{}\n{}", cpu->kernels(), stableHash(results));
    return 0;
}

QStringList choiceOfNewProcess(const QString& kernels, const QString& instructionSet = {})
{
    QProcess process;
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("STRATA_CPU", instructionSet);
    process.setProcessEnvironment(environment);
    process.start(QCoreApplication::applicationFilePath(), {"--choose", kernels});
    process.waitForFinished();
    return QString(process.readAllStandardOutput()).split('\n');
}

} // namespace

class CpuTest : public QObject {
    Q_OBJECT

private:
    static void everyBuild()
    {
        QTest::addColumn<QByteArray>("build");
        for (const std::string& set : cpuInstructionSets())
            QTest::newRow(set.c_str()) << QByteArray::fromStdString(set);
    }

    static Cpu cpuOfRow(int threads)
    {
        QFETCH(QByteArray, build);
        qputenv("STRATA_CPU", build);
        return Cpu({.threads = threads});
    }

private slots:
    void cleanup() { qunsetenv("STRATA_CPU"); }

    void convolutions_data() { everyBuild(); }
    void convolutions()
    {
        for (const Convolution& shape : shapes()) {
            const Operands given(shape);
            const Passes expected = convolve(given);
            for (const int threads : {1, 3})
                VERIFY_NEAR(error(cpuOfRow(threads).convolve(given), expected), 0, rounding);
        }
    }

    void smallPaddedConvolutions_data() { everyBuild(); }
    void smallPaddedConvolutions()
    {
        for (const auto& small : {conformance::knownHardConvolutions(), conformance::randomSmallConvolutions(60)}) {
            for (const Convolution& shape : small) {
                const Operands given(shape);
                QVERIFY2(error(cpuOfRow(2).convolve(given), convolve(given)) < rounding,
                         conformance::describeConvolution(shape).c_str());
            }
        }
    }

    void productsCutAlongEachSide()
    {
        for (const auto& [rows, columns, depth] :
             {std::array{301, 19, 53}, {7, 403, 111}, {21, 23, 1501}, {1, 50, 9000}, {70, 90, 330}}) {
            for (const Factors& given : everyForm(rows, columns, depth)) {
                const Values expected = multiply(given);
                for (const int threads : {2, 3, 12})
                    VERIFY_NEAR(error(Cpu({.threads = threads}).multiply(given), expected), 0, rounding);
            }
        }
    }

    void aRunOfFormat1KeepsOneDnnsSums()
    {
        const std::string present = Cpu({})->kernels();
        const std::string earlier = present.substr(0, present.rfind(", partition 2"));
        QVERIFY(earlier != present);
        QCOMPARE(Cpu({.kernels = present})->kernels(), present);

        const Operands given(convolution(8, {40, 40}, 8, 8, 3, 2));
        const Passes now = Cpu({.threads = 2}).convolve(given);
        Cpu resumed({.threads = 2, .kernels = earlier});
        QCOMPARE(resumed->kernels(), earlier);
        const Passes then = resumed.convolve(given);
        QVERIFY(then.dWeight != now.dWeight);
        VERIFY_NEAR(error(then, now), 0, rounding);
    }

    void fusedOperationsAreTheirPlainSequences_data() { everyBuild(); }
    void fusedOperationsAreTheirPlainSequences()
    {
        Cpu cpu = cpuOfRow(2);
        for (const Convolution& shape : shapes()) {
            const Operands given(shape);
            const View table = cpu.with(randomValues(NormalisationRows * shape.inputChannels, 5));
            const View sums = cpu.with(randomValues(2 * shape.inputChannels, 6));
            const View x = cpu.with(given.x), weight = cpu.with(given.weight), bias = cpu.with(given.bias);
            const View dy = cpu.with(given.dy), dx = cpu.with(randomValues(x.size, 7)), spare = cpu.unwritten(x.size);
            for (const Rectify rectify : {Rectify::No, Rectify::Yes}) {
                const auto outputs = [&] {
                    return std::array{cpu.unwritten(dy.size), cpu.unwritten(x.size), cpu.with(given.weight),
                                      cpu.with(given.bias)};
                };
                const auto fused = outputs();
                cpu->fusedConvolve(shape, rectify, table, x, spare, weight, bias, dy, fused[0]);
                cpu->fusedNormalisationGradient(rectify, table, sums, x, dx, x, fused[1]);
                cpu->fusedWeightGradient(shape, rectify, table, x, spare, dy, fused[2], fused[3]);
                const auto apart = outputs();
                cpu->Backend::fusedConvolve(shape, rectify, table, x, spare, weight, bias, dy, apart[0]);
                cpu->Backend::fusedNormalisationGradient(rectify, table, sums, x, dx, x, apart[1]);
                cpu->Backend::fusedWeightGradient(shape, rectify, table, x, spare, dy, apart[2], apart[3]);
                for (std::size_t output = 0; output < fused.size(); ++output)
                    VERIFY_NEAR(error(cpu.read(fused[output]), cpu.read(apart[output])), 0, rounding);
            }
        }
    }

    void manyThreadsGiveTheSameBitsEveryTime()
    {
        // With more threads than cores, pieces change hands differently each time.
        for (const Convolution& shape : {convolution(8, {64, 64}, 16, 32, 1), convolution(8, {64, 64}, 8, 8, 3)}) {
            const Operands given(shape);
            const Passes alone = Cpu({.threads = 1}).convolve(given);
            for (const int threads : {5, 64}) {
                const Passes first = Cpu({.threads = threads}).convolve(given);
                VERIFY_NEAR(error(first, alone), 0, rounding);
                QCOMPARE(error(Cpu({.threads = threads}).convolve(given), first), 0.0);
            }
        }
    }

    void earlierKernelsAreChosenAgain()
    {
        if (cpuInstructionSets().size() == 1)
            QSKIP("This processor runs only one build.");
        const QStringList widest = choiceOfNewProcess({});
        const QStringList narrow = choiceOfNewProcess({}, "baseline");
        QCOMPARE(narrow.size(), 2);
        QVERIFY(narrow[0].startsWith("baseline, fp32, ") && narrow[1] != widest[1]);
        QCOMPARE(choiceOfNewProcess(narrow[0]), narrow);
        QCOMPARE(choiceOfNewProcess(widest[0]), widest);

        const QString older = QString(narrow[0]).replace(" with AVX,", " with SSE4.1,");
        QVERIFY(older != narrow[0]);
        QCOMPARE(choiceOfNewProcess(older)[0], older);
        QCOMPARE(choiceOfNewProcess("those of a GPU with SSE4.1, say"), widest);
    }

    void mixedPrecisionNeedsBf16Instructions()
    {
        QCOMPARE(Cpu({.precision = Precision::Tf32})->precision(), Precision::Fp32);
        const Cpu cpu({.precision = Precision::Mixed});
        QFile processors("/proc/cpuinfo");
        QVERIFY(processors.open(QFile::ReadOnly));
        if (!processors.readAll().contains("avx512_bf16"))
            QCOMPARE(cpu->precision(), Precision::Fp32);
        VERIFY_CONTAINS(cpu->kernels(), cpu->precision() == Precision::Mixed ? ", bf16," : ", fp32,");
    }

    void theTightestGroupAboveTheProcessCounts()
    {
        const test::Scratch root;
        QCOMPARE(groupLimits(root.path()).cores, GroupLimits().cores);
        root.write("proc/self/cgroup", "0::/users/shell\n");
        root.write("sys/fs/cgroup/users/cpu.max", "250000 100000\n");
        root.write("sys/fs/cgroup/users/memory.max", "max\n");
        root.write("sys/fs/cgroup/users/shell/cpu.max", "max 100000\n");
        root.write("sys/fs/cgroup/users/shell/memory.max", "9000\n");
        root.write("sys/fs/cgroup/users/shell/memory.stat", "anon 1000\nfile 7000\n");
        QCOMPARE(groupLimits(root.path()).cores, 3);
        QCOMPARE(groupLimits(root.path()).freeBytes, 8000);
    }

    void aContainerWithTheOlderGroupsSeesItsOwnAtTheTop()
    {
        const test::Scratch root;
        root.write("proc/self/cgroup", "4:memory:/docker/a1\n3:cpu,cpuacct:/docker/a1\n");
        root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
        root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
        QCOMPARE(groupLimits(root.path()).cores, GroupLimits().cores);
        root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "400000\n");
        root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
        root.write("sys/fs/cgroup/memory/memory.stat", "rss 5\ntotal_rss 500\n");
        QCOMPARE(groupLimits(root.path()).cores, 4);
        QCOMPARE(groupLimits(root.path()).freeBytes, 4500);
    }
};

int main(int argc, char** argv)
{
    if (argc == 3 && std::string_view(argv[1]) == "--choose")
        return reportChoice(argv[2]);
    const QCoreApplication application(argc, argv);
    CpuTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "CpuTest.moc"
