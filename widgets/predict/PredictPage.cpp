#include "predict/PredictPage.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "core/Files.h"
#include "core/Text.h"
#include "evaluation/Sorting.h"
#include "predict/ModelChoice.h"
#include "predict/PredictionBrowser.h"
#include "runs/Overwriting.h"
#include "samples/FileFilters.h"
#include "session/Document.h"
#include "session/FieldNames.h"
#include "session/ProgressRow.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QPushButton>
#include <QStackedWidget>

#include <algorithm>

namespace strata {
namespace {

constexpr int mostLinesTold = 3;

QString firstLinesOf(const QStringList& lines)
{
    const QString more =
        lines.size() > mostLinesTold ? PredictPage::tr("\nAnd %1 more.").arg(lines.size() - mostLinesTold) : "";
    return withFieldNames(lines.mid(0, mostLinesTold).join('\n')) + more;
}

QString countedText(std::int64_t count, const char* noun)
{
    return QString::fromStdString(counted(count, noun));
}

} // namespace

PredictPage::PredictPage(Document* document, RunSession* session, QWidget* parent)
    : QWidget(parent),
      m_choice(new ModelChoice(session)),
      m_save(new QPushButton(icon("save"), tr("Save as CSV…"))),
      m_sort(new QPushButton(icon("copy"), tr("Copy into Folders…"))),
      m_masks(new QPushButton(icon("export"), tr("Save Masks…"))),
      m_stack(new QStackedWidget),
      m_empty(new EmptyState("open", {}, {})),
      m_browser(new PredictionBrowser(document)),
      m_notice(new Notice)
{
    m_empty->setObjectName("nothingPredicted");
    m_notice->setObjectName("predictNotice");
    m_notice->setDismissible(true);
    m_stack->addWidget(m_empty);
    m_stack->addWidget(m_browser);
    auto* progress = new ProgressRow;
    progress->follow(&m_task);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(spacing::wide, spacing::normal, spacing::wide, spacing::normal);
    column->setSpacing(spacing::normal);
    column->addWidget(makeHeader());
    column->addWidget(m_stack, 1);
    column->addWidget(m_notice);
    column->addWidget(progress);

    connect(m_choice, &ModelChoice::sourceChanged, this, [this] { start(); });
    // The files of one job mean nothing to the next one's model.
    connect(document, &Document::replaced, this, [this] { predict({}); });
    connect(m_save, &QPushButton::clicked, this, [this] {
        QFileDialog* dialog = ask(tr("Save the Predictions"), &PredictPage::saveTable);
        dialog->setAcceptMode(QFileDialog::AcceptSave);
        dialog->setFileMode(QFileDialog::AnyFile);
        dialog->setNameFilter(tr("CSV (*.csv)"));
        dialog->setDefaultSuffix("csv");
        dialog->selectFile("predictions.csv");
        dialog->open();
    });
    connect(m_sort, &QPushButton::clicked, this,
            [this] { ask(tr("Where the Classes' Folders Go"), &PredictPage::copyIntoFolders)->open(); });
    connect(m_masks, &QPushButton::clicked, this,
            [this] { ask(tr("Where the Masks Go"), &PredictPage::saveMasks)->open(); });
    connect(&m_task, &ProgressTask::failed, this,
            [this](const QString& message) { m_notice->showMessage(Notice::Kind::Error, withFieldNames(message)); });
    display(nullptr);
}

QWidget* PredictPage::makeHeader()
{
    auto* files = new QPushButton(icon("open"), tr("Files…"));
    auto* folder = new QPushButton(icon("folder"), tr("Folder…"));
    files->setToolTip(tr("Predict pictures, scans or the rows of a table."));
    folder->setToolTip(tr("Predict all that is in a folder."));
    m_save->setToolTip(tr("Saves those that are listed, with their ids and each class's probability."));
    m_sort->setToolTip(tr("Copies the files that are listed into a folder for each class."));
    connect(files, &QPushButton::clicked, this, [this] { chooseInputs(false); });
    connect(folder, &QPushButton::clicked, this, [this] { chooseInputs(true); });
    auto* header = new QFrame;
    header->setProperty("role", "card");
    auto* row = new QHBoxLayout(header);
    row->setContentsMargins(spacing::normal, spacing::normal, spacing::normal, spacing::normal);
    row->setSpacing(spacing::normal);
    for (QWidget* part : std::initializer_list<QWidget*>{m_choice, files, folder})
        row->addWidget(part);
    row->addStretch();
    for (QWidget* part : {m_masks, m_sort, m_save})
        row->addWidget(part);
    return header;
}

void PredictPage::predict(const QStringList& paths)
{
    m_paths.clear();
    for (const QString& path : paths)
        m_paths.emplace_back(path.toStdString());
    start();
}

void PredictPage::useExport(const QString& file)
{
    m_choice->useExport(file.toStdString());
}

/// For a folder, unless the caller changes that before opening it.
QFileDialog* PredictPage::ask(const QString& title, void (PredictPage::*use)(const QString&))
{
    auto* dialog = new QFileDialog(this, title, QString::fromStdString(m_paths.front().parent_path()));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::Directory);
    connect(dialog, &QFileDialog::fileSelected, this, use);
    return dialog;
}

void PredictPage::chooseInputs(bool isFolder)
{
    auto* dialog = new QFileDialog(this, tr("Predict"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(isFolder ? QFileDialog::Directory : QFileDialog::ExistingFiles);
    if (!isFolder)
        dialog->setNameFilters(predictionFileFilters());
    connect(dialog, &QFileDialog::filesSelected, this, &PredictPage::predict);
    dialog->open();
}

void PredictPage::start(const std::filesystem::path& masks)
{
    m_task.cancel();
    if (masks.empty()) // Otherwise they stay, in case the folder is refused.
        display(nullptr);
    const std::optional<ModelSource> source = m_choice->source();
    if (!source || m_paths.empty())
        return;
    const QString name = QString::fromStdString(m_paths.front().filename());
    m_empty->setText(m_paths.size() == 1 ? name : tr("%1 and %2 more").arg(name).arg(m_paths.size() - 1),
                     tr("The predictions will appear here."));
    m_task.start([this, source = *source, paths = m_paths, masks](const Progress& progress) {
        report(progress, "Loading the model", 0);
        const auto predictions = std::make_shared<const Predictions>(std::make_shared<const Ensemble>(source.load()),
                                                                     paths, masks, progress);
        return [this, predictions, masks] {
            display(predictions);
            if (!masks.empty() && predictions->problems.isEmpty())
                m_notice->showMessage(
                    Notice::Kind::Note,
                    tr("Wrote %1 into %2.")
                        .arg(countedText(std::ssize(predictions->answers), "mask"), QString::fromStdString(masks)));
        };
    });
}

void PredictPage::display(std::shared_ptr<const Predictions> predictions)
{
    m_predictions = std::move(predictions);
    m_browser->setPredictions(m_predictions);
    const bool hasAny = m_predictions && !m_predictions->answers.empty();
    const auto isFile = [](const ListedInput& input) { return !input.origin.isItem; };
    m_stack->setCurrentIndex(hasAny ? 1 : 0);
    m_save->setEnabled(hasAny);
    m_sort->setVisible(hasAny && m_predictions->hasClasses() && std::ranges::any_of(m_predictions->inputs, isFile));
    m_masks->setVisible(hasAny && m_predictions->hasMasks());
    if (m_choice->source())
        m_empty->setText(tr("Drop files, a folder or a table here"),
                         tr("They are prepared as the training data was, and stay as they are."));
    else
        m_empty->setText(tr("No model to predict with"),
                         tr("Train one, choose a run in the list, or open an exported model."));
    m_notice->clear();
    if (!m_predictions)
        return;
    if (!m_predictions->problems.isEmpty())
        m_notice->showMessage(Notice::Kind::Error, firstLinesOf(m_predictions->problems));
    else if (!hasAny)
        m_notice->showMessage(Notice::Kind::Error, tr("There are no samples in that."));
    else if (!m_predictions->warnings.isEmpty())
        m_notice->showMessage(Notice::Kind::Warning, firstLinesOf(m_predictions->warnings));
}

void PredictPage::saveTable(const QString& file)
{
    if (!m_predictions)
        return;
    m_task.start([this, predictions = m_predictions, listed = m_browser->listed(), file](const Progress&) {
        for (const std::filesystem::path& input : predictions->paths)
            requireNotInput(file.toStdString(), input);
        writeFileAtomically(file.toStdString(), predictions->csvOf(listed));
        return [this, file, count = std::ssize(listed)] {
            m_notice->showMessage(Notice::Kind::Note,
                                  tr("Saved %1 as %2.").arg(countedText(count, "prediction"), file));
        };
    });
}

void PredictPage::copyIntoFolders(const QString& folder)
{
    std::vector<std::pair<InputOrigin, std::string>> samples;
    for (const int answer : m_browser->listed())
        samples.emplace_back(m_predictions->inputs[answer].origin, m_browser->labelOf(answer));
    m_task.start([this, samples, folder](const Progress& progress) {
        return [this, folder, count = copyIntoClassFolders(samples, folder.toStdString(), progress)] {
            m_notice->showMessage(
                Notice::Kind::Note,
                tr("Copied %1 into the classes' folders in %2.").arg(countedText(count, "sample"), folder));
        };
    });
}

void PredictPage::saveMasks(const QString& folder)
{
    start(folder.toStdString());
}

} // namespace strata
