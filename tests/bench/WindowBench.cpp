// Trains templates on generated .npz data, in the real window and in strata-cli. Prints what the window adds to the
// time of a step, how often it redraws, and the longest that its event loop stood still. It needs a display.
//
// A shared machine's speed drifts by more than the window costs. So the two runs take turns of under a second, and
// each turn of the window is compared with the next of strata-cli.
//
// Usage: WindowBench [TEMPLATE PAIRS]...

#include "common/Theme.h"
#include "desktop/MainWindow.h"
#include "runner/Runner.h"
#include "runs/store/RunFolder.h"
#include "session/Document.h"
#include "session/RunSession.h"
#include "support/Support.h"

#include <QAction>
#include <QApplication>
#include <QDeadlineTimer>
#include <QElapsedTimer>
#include <QProcess>
#include <QSettings>
#include <QTimer>

#include <fmt/format.h>
#include <zip.h>

#include <cmath>
#include <csignal>
#include <ctime>
#include <numeric>
#include <random>
#include <thread>

using namespace strata;
using namespace std::chrono_literals;

namespace {

constexpr int samples = 12'800;
constexpr int classes = 10;
constexpr auto heartbeatInterval = 10ms;

/// It lasts until both have passed.
struct Stretch {
    std::chrono::milliseconds time;
    std::int64_t steps = 0;
};

/// The start of a turn does not count: the caches are cold, and the window has yet to show that its pause is over.
constexpr Stretch settling{200ms, 2};
constexpr Stretch timed{500ms, 4};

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

std::filesystem::path writeExperiment(const test::Scratch& scratch, const QString& name)
{
    Experiment experiment = loadTemplate(":/templates/" + name + ".json");
    writeData(scratch / "data.npz", experiment.model.input);
    experiment.data.train = {.paths = {"data.npz"}};
    experiment.data.test = {};
    experiment.data.classes.clear();
    experiment.data.validationShare = 0.01;
    experiment.training.settings.set("epochs", {}).set("steps", std::int64_t{100'000});
    return scratch.write("bench.json", formatExperiment(experiment));
}

double threadSeconds()
{
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

/// Returns with the next frame that brings a run's news, once that is drawn.
std::int64_t stepAtNextFrame(const Runner& runner)
{
    QEventLoop loop;
    QObject::connect(&runner, &Runner::measured, &loop, &QEventLoop::quit);
    QObject::connect(&runner, &Runner::stateChanged, &loop, &QEventLoop::quit);
    loop.exec();
    if (runner.state() != Runner::State::Running)
        throw std::runtime_error("The run ended early. " + (runner.run() ? runner.run()->record.failure : ""));
    return runner.run()->progress->step;
}

/// Lets the window train for a stretch. Returns the step that it has then reached.
std::int64_t work(const Runner& runner, Stretch stretch)
{
    const QDeadlineTimer end(stretch.time - 20ms, Qt::PreciseTimer); // The last frame may come a little early.
    const std::int64_t last = runner.run()->progress->step + stretch.steps;
    while (stepAtNextFrame(runner) < last || !end.hasExpired()) {
    }
    return runner.run()->progress->step;
}

/// A run of strata-cli that stands still between its turns.
class Terminal {
public:
    Terminal(const std::filesystem::path& file, const std::filesystem::path& folder) : m_run{.folder = folder}
    {
        m_program.setStandardOutputFile(QProcess::nullDevice());
        m_program.start(STRATA_CLI, {"train", file.c_str(), "--out", folder.c_str()});
        if (!m_program.waitForStarted())
            throw std::runtime_error("strata-cli cannot be started.");
        while (step() < settling.steps)
            work(1s);
    }

    ~Terminal()
    {
        m_program.kill();
        m_program.waitForFinished();
    }

    const RunData& run() const { return m_run; }
    std::int64_t step() const { return m_run.curves.contains("train/loss") ? m_run.latest("train/loss")->step : 0; }

    void work(std::chrono::nanoseconds time)
    {
        const auto process = static_cast<pid_t>(m_program.processId());
        kill(process, SIGCONT);
        std::this_thread::sleep_for(time);
        kill(process, SIGSTOP);
        if (m_program.waitForFinished(0))
            throw std::runtime_error("strata-cli ended. " + m_program.readAllStandardError().toStdString());
        if (const std::filesystem::path metrics = m_run.folder / RunFolder::metricsFile; exists(metrics))
            m_run.curves = readMetrics(metrics);
    }

private:
    QProcess m_program;
    RunData m_run;
};

/// The mean time of the steps after `first` and up to `last`, without those that a validation has held up.
double stepTime(const RunData& run, std::int64_t first, std::int64_t last)
{
    double seconds = 0;
    int count = 0;
    for (std::int64_t step = first; step < last; ++step) {
        if (const MetricPoint* scored = run.atOrAfter("validation/loss", step); scored && scored->step == step)
            continue;
        seconds += run.atOrAfter("train/loss", step + 1)->seconds - run.atOrAfter("train/loss", step)->seconds;
        ++count;
    }
    return seconds / count;
}

double mean(const std::vector<double>& values)
{
    return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

/// In percent, with its 95% confidence interval, which holds for 30 values or more.
std::string meanOf(const std::vector<double>& shares)
{
    const double centre = mean(shares);
    const auto count = static_cast<double>(shares.size());
    double squares = 0;
    for (const double share : shares)
        squares += (share - centre) * (share - centre);
    const double margin = 2.04 * std::sqrt(squares / (count - 1) / count);
    return fmt::format("{:.1f}% ({:.1f}% to {:.1f}%)", 100 * centre, 100 * (centre - margin), 100 * (centre + margin));
}

/// The same for the median. Its interval comes from the ranks alone, so a few disturbed turns do not widen it.
std::string medianOf(std::vector<double> shares)
{
    std::ranges::sort(shares);
    const auto count = static_cast<double>(shares.size());
    const auto outside = static_cast<std::size_t>(std::max((count - 1.96 * std::sqrt(count)) / 2 - 1, 0.0));
    return fmt::format("{:.1f}% ({:.1f}% to {:.1f}%)",
                       50 * (shares[(shares.size() - 1) / 2] + shares[shares.size() / 2]), 100 * shares[outside],
                       100 * shares[shares.size() - 1 - outside]);
}

void measureCost(Runner& runner, Terminal& terminal, int pairs)
{
    std::vector<double> inTerminal;
    std::vector<double> inWindow;
    while (std::ssize(inWindow) < pairs) {
        const auto began = std::chrono::steady_clock::now();
        const std::int64_t woke = runner.run()->progress->step;
        const std::int64_t first = work(runner, settling);
        const std::int64_t last = work(runner, timed);

        runner.pause();
        const std::int64_t terminalsFirst = terminal.step() + first - woke;
        terminal.work(std::chrono::steady_clock::now() - began);
        if (terminal.step() >= terminalsFirst + 2) {
            inTerminal.push_back(stepTime(terminal.run(), terminalsFirst, terminal.step()));
            inWindow.push_back(stepTime(*runner.run(), first, last));
        }
        runner.goOn();
    }
    const double step = mean(inTerminal);
    std::vector<double> ofMeanStep;
    std::vector<double> ofOwnStep;
    for (int pair = 0; pair < pairs; ++pair) {
        ofMeanStep.push_back((inWindow[pair] - inTerminal[pair]) / step);
        ofOwnStep.push_back(inWindow[pair] / inTerminal[pair] - 1);
    }
    fmt::print("  A step takes {:.2f} ms in strata-cli. Over {} pairs of turns, with 95% confidence intervals,\n"
               "  the window adds {} in the median pair, and {} in all (limit 5%).\n",
               1000 * step, pairs, medianOf(ofOwnStep), meanOf(ofMeanStep));
}

class PaintCounter : public QObject {
public:
    int count = 0;

protected:
    bool eventFilter(QObject*, QEvent* event) override
    {
        count += event->type() == QEvent::Paint;
        return false;
    }
};

void measureRedraws(const Runner& runner, QWidget& chart)
{
    PaintCounter paints;
    chart.installEventFilter(&paints);
    QElapsedTimer watch;
    watch.start();
    const double busyBefore = threadSeconds();
    work(runner, {5s});
    const double seconds = 1e-9 * static_cast<double>(watch.nsecsElapsed());
    fmt::print("  The loss is redrawn {:.1f} times a second, and the window's thread takes {:.1f}% of a core.\n",
               paints.count / seconds, 100 * (threadSeconds() - busyBefore) / seconds);
}

/// The heartbeat displaces training a hundred times a second, so nothing else is measured meanwhile.
void measureStalls(const Runner& runner, QTabWidget& pages)
{
    qint64 longest = 0;
    QElapsedTimer sinceBeat;
    QTimer heartbeat;
    heartbeat.setTimerType(Qt::PreciseTimer);
    QObject::connect(&heartbeat, &QTimer::timeout, [&] { longest = std::max(longest, sinceBeat.restart()); });
    sinceBeat.start();
    heartbeat.start(heartbeatInterval);
    for (const int page : {0, pages.currentIndex()}) {
        pages.setCurrentIndex(page);
        work(runner, {1500ms});
    }
    fmt::print("  On the Model and Train pages, the longest stall is {} ms (limit 100 ms).\n", longest);
}

void measure(const QString& name, int pairs)
{
    const test::Scratch scratch;
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, (scratch / "config").c_str());
    const std::filesystem::path file = writeExperiment(scratch, name);
    Terminal terminal(file, scratch / "terminal");
    MainWindow window(scratch / "runs");
    window.show();
    window.openPaths({file.c_str()});
    QTest::qWait(500);
    window.findChild<QAction*>("train")->trigger();
    Runner& runner = *window.session()->runner();
    if (runner.state() != Runner::State::Running)
        throw std::runtime_error("The window refused to train.");

    fmt::print("{}, in a window of {}×{}\n", name.toStdString(), window.width(), window.height());
    work(runner, timed);
    measureCost(runner, terminal, pairs);
    work(runner, settling);
    measureRedraws(runner, *window.findChild<QWidget*>("lossChart"));
    measureStalls(runner, *window.findChild<QTabWidget*>("pages"));
}

} // namespace

int main(int argc, char** argv)
{
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("strata");
    Theme::instance().apply(Theme::Mode::Light);

    const QStringList cases = argc > 1 ? QApplication::arguments().mid(1) : QStringList{"mnist-cnn", "100"};
    try {
        for (qsizetype at = 0; at < cases.size(); at += 2)
            measure(cases[at], std::max(cases.value(at + 1).toInt(), 2));
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
