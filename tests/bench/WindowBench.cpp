// Trains templates on generated .npz data, by turns in strata-cli and in the real window. Prints the time of a step
// in each, and the longest that the window's event loop stood still. Run it on a quiet machine with a display.
//
// Usage: WindowBench [ROUNDS [TEMPLATE STEPS]...]

#include "common/Theme.h"
#include "desktop/MainWindow.h"
#include "runner/Runner.h"
#include "runs/store/RunFolder.h"
#include "session/Document.h"
#include "session/RunSession.h"
#include "support/Support.h"

#include <QAction>
#include <QApplication>
#include <QElapsedTimer>
#include <QProcess>
#include <QSettings>
#include <QTimer>

#include <fmt/format.h>
#include <zip.h>

#include <ctime>
#include <random>

using namespace strata;

namespace {

constexpr int samples = 12'800;
constexpr int classes = 10;
constexpr int heartbeatMilliseconds = 10;

/// An .npy file of random bytes below `limit`.
std::string randomArray(const Shape& shape, int limit)
{
    std::string header =
        fmt::format("{{'descr': '|u1', 'fortran_order': False, 'shape': ({},)}}", fmt::join(shape, ", "));
    header.resize(117, ' ');
    std::string bytes = std::string("\x93NUMPY\1\0\x76\0", 10) + header + '\n';
    std::mt19937 random(1);
    for (std::int64_t left = elementCount(shape); left > 0; --left)
        bytes += static_cast<char>(random() % limit);
    return bytes;
}

void writeData(const std::filesystem::path& file, Shape shape)
{
    shape.insert(shape.begin(), samples);
    const std::map<std::string, std::string> arrays{{"x.npy", randomArray(shape, 256)},
                                                    {"y.npy", randomArray({samples}, classes)}};
    zip_t* archive = zip_open(file.c_str(), ZIP_CREATE, nullptr);
    for (const auto& [name, bytes] : arrays) {
        const auto index =
            zip_file_add(archive, name.c_str(), zip_source_buffer(archive, bytes.data(), bytes.size(), 0), 0);
        zip_set_file_compression(archive, index, ZIP_CM_STORE, 0);
    }
    if (zip_close(archive) != 0)
        throw std::runtime_error("Cannot write " + file.string());
}

std::filesystem::path writeExperiment(const test::Scratch& scratch, const QString& name, std::int64_t steps)
{
    Experiment experiment = loadTemplate(":/templates/" + name + ".json");
    writeData(scratch / "data.npz", experiment.model.input);
    experiment.data.train = {.paths = {"data.npz"}};
    experiment.data.test = {};
    experiment.data.classes.clear();
    experiment.data.validationShare = 0.01;
    experiment.training.settings.set("epochs", {}).set("steps", steps);
    return scratch.write("bench.json", formatExperiment(experiment));
}

/// The mean over all but the first tenth of the steps, in seconds.
double stepTime(const std::filesystem::path& folder)
{
    const RunFolder run(folder);
    if (run.record().state != RunState::Finished)
        throw std::runtime_error("The run did not finish. " + run.record().failure);
    const std::vector<MetricPoint> points = run.curves().at("train/loss");
    const MetricPoint& first = points[points.size() / 10];
    return (points.back().seconds - first.seconds) / static_cast<double>(points.back().step - first.step);
}

double trainInTerminal(const std::filesystem::path& file, const std::filesystem::path& run)
{
    QProcess program;
    program.start(STRATA_CLI, {"train", file.c_str(), "--out", run.c_str()});
    if (!program.waitForFinished(-1) || program.exitCode() != 0)
        throw std::runtime_error("strata-cli failed. " + program.readAllStandardError().toStdString());
    return stepTime(run);
}

struct WindowTimes {
    double step = 0;
    qint64 longestStall = 0;
    /// The share of one core that the window's thread took. Other programs disturb this less than the step time.
    double load = 0;
};

double threadSeconds()
{
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

/// The heartbeat that finds stalls displaces training a hundred times a second, so it gets a run of its own.
enum class Heartbeat { Off, On };

/// The charts are in front, except for the last quarter of the run, when the Model page is.
WindowTimes trainInWindow(const std::filesystem::path& file, const std::filesystem::path& runs, Heartbeat beats)
{
    MainWindow window(runs);
    window.show();
    window.openPaths({file.c_str()});
    QTest::qWait(500);

    WindowTimes times;
    QElapsedTimer sinceBeat;
    QTimer heartbeat;
    heartbeat.setTimerType(Qt::PreciseTimer);
    QObject::connect(&heartbeat, &QTimer::timeout,
                     [&] { times.longestStall = std::max(times.longestStall, sinceBeat.restart()); });

    QEventLoop loop;
    const Runner* runner = window.session()->runner();
    QObject::connect(runner, &Runner::advanced, &loop, [&] {
        const std::optional<RunProgress>& progress = runner->run()->progress;
        if (progress && 4 * progress->step > 3 * progress->length.steps)
            window.findChild<QTabWidget*>("pages")->setCurrentIndex(0);
    });
    QObject::connect(runner, &Runner::stateChanged, &loop, [&] {
        if (runner->state() == Runner::State::Idle)
            QTimer::singleShot(100, &loop, &QEventLoop::quit);
    });
    sinceBeat.start();
    const QElapsedTimer sinceStart = sinceBeat;
    const double busyBefore = threadSeconds();
    if (beats == Heartbeat::On)
        heartbeat.start(heartbeatMilliseconds);
    window.findChild<QAction*>("train")->trigger();
    loop.exec();
    times.load = 1000 * (threadSeconds() - busyBefore) / static_cast<double>(sinceStart.elapsed());

    if (!runner->run())
        throw std::runtime_error("The window refused to train.");
    times.step = stepTime(runner->run()->folder);
    return times;
}

double median(std::vector<double> values)
{
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

void compare(const QString& name, std::int64_t steps, int rounds)
{
    const test::Scratch scratch;
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, (scratch / "config").c_str());
    const std::filesystem::path file = writeExperiment(scratch, name, steps);
    std::vector<double> ratios;
    const qint64 longestStall = trainInWindow(file, scratch / "runs", Heartbeat::On).longestStall;
    for (int round = 1; round <= rounds; ++round) {
        const double terminal = trainInTerminal(file, scratch / fmt::format("terminal-{}", round));
        const WindowTimes window = trainInWindow(file, scratch / "runs", Heartbeat::Off);
        fmt::print("{}, round {}: a step takes {:.2f} ms in strata-cli and {:.2f} ms in the window, whose own thread "
                   "takes {:.1f}% of a core\n",
                   name.toStdString(), round, 1000 * terminal, 1000 * window.step, 100 * window.load);
        std::fflush(stdout);
        ratios.push_back(window.step / terminal);
    }
    fmt::print("{}: the window adds {:+.1f}% (limit 5%); longest stall {} ms (limit 100 ms)\n", name.toStdString(),
               100 * (median(ratios) - 1), longestStall);
}

} // namespace

int main(int argc, char** argv)
{
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("strata");
    Theme::instance().apply(Theme::Mode::Light);

    const QStringList arguments = QApplication::arguments();
    const int rounds = std::max(arguments.value(1, "3").toInt(), 1);
    const QStringList cases =
        arguments.size() > 2 ? arguments.mid(2) : QStringList{"mnist-cnn", "600", "resnet164", "50"};
    try {
        for (qsizetype at = 0; at < cases.size(); at += 2)
            compare(cases[at], std::max(cases.value(at + 1).toInt(), 2), rounds);
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
