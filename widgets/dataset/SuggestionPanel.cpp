#include "dataset/SuggestionPanel.h"

#include "common/Choice.h"
#include "common/Controls.h"
#include "common/Icons.h"
#include "core/Text.h"
#include "session/Document.h"
#include "session/ProgressRow.h"

#include <QBoxLayout>
#include <QDoubleSpinBox>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QToolButton>

#include <fmt/core.h>

namespace strata {
namespace {

/// The gallery's models follow these in the list.
enum ModelEntry { AutomaticEntry, OwnEntry, ScratchEntry, FirstPretrainedEntry };

constexpr double usualMinutes = 2;

} // namespace

SuggestionPanel::SuggestionPanel(Document* document, QWidget* parent)
    : QFrame(parent),
      m_document(document),
      m_model(makeChoice("suggestedModel", tr("Model to start from"))),
      m_minutes(new QDoubleSpinBox),
      m_reasons(new QLabel),
      m_problem(new Notice),
      m_download(new PlainLabel({}, PlainLabel::Role::Muted)),
      m_fetch(new QPushButton(tr("Download"))),
      m_train(new QPushButton(icon("train", &Colours::onAccent), {}))
{
    m_model->addItems({tr("The best for this data"), tr("My own model"), tr("A new one, from scratch")});
    for (const PretrainedModel& model : pretrainedModels())
        m_model->addItem(tr("%1, pretrained").arg(QString::fromStdString(model.experiment.name)));
    m_minutes->setObjectName("minutes");
    m_minutes->setAccessibleName(tr("Minutes to train"));
    m_minutes->setToolTip(tr("How long it may train on this machine"));
    m_minutes->setRange(0.1, 10'000);
    m_minutes->setDecimals(1);
    m_minutes->setSuffix(tr(" min"));
    m_minutes->setValue(usualMinutes);
    layOut();
    m_train->hide();
    hide();

    connect(m_model, &QComboBox::activated, this, [this] {
        m_hasChosenModel = true;
        propose();
    });
    connect(m_minutes, &QDoubleSpinBox::valueChanged, this, &SuggestionPanel::propose);
    connect(m_fetch, &QPushButton::clicked, this, [this] { adopt(false); });
    connect(m_train, &QPushButton::clicked, this, &SuggestionPanel::train);
    connect(m_problem, &Notice::actionChosen, this, &SuggestionPanel::propose);
    connect(&m_task, &ProgressTask::runningChanged, this, &SuggestionPanel::showState);
    connect(&m_task, &ProgressTask::failed, this,
            [this](const QString& message) { m_problem->showMessage(Notice::Kind::Error, message, tr("Try again")); });
    connect(document, &Document::replaced, this, [this] { m_hasChosenModel = false; });
    connect(document, &Document::changed, this, [this] {
        if (!m_isEditing)
            putAway();
    });
}

void SuggestionPanel::layOut()
{
    setObjectName("suggestion");
    setProperty("role", "card");
    m_reasons->setObjectName("reasons");
    m_reasons->setTextFormat(Qt::RichText);
    m_reasons->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_download->setObjectName("download");
    for (QLabel* label : std::initializer_list<QLabel*>{m_reasons, m_download}) {
        label->setWordWrap(true);
        label->setMinimumWidth(1);
    }
    m_problem->setObjectName("suggestionProblem");
    m_train->setObjectName("trainSuggestion");
    m_train->setProperty("role", "primary");
    m_fetch->setToolTip(tr("Fetch the weights, and look at the experiment before training it"));
    auto* close = new QToolButton;
    close->setIcon(icon("close", &Colours::mutedText));
    close->setAccessibleName(tr("Close the suggestion"));
    connect(close, &QToolButton::clicked, this, &SuggestionPanel::putAway);
    auto* progress = new ProgressRow;
    progress->follow(&m_task);
    connect(progress, &ProgressRow::cancelled, this, [this] {
        if (!m_suggestion)
            putAway();
    });

    auto* top = new QHBoxLayout;
    top->addWidget(new PlainLabel(tr("Suggestion"), PlainLabel::Role::Heading), 1);
    top->addWidget(m_model);
    top->addWidget(m_minutes);
    top->addWidget(close);
    auto* foot = new QHBoxLayout;
    foot->addWidget(m_download, 1);
    foot->addWidget(m_fetch);
    foot->addWidget(m_train, 0, Qt::AlignRight);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(spacing::wide, spacing::normal, spacing::normal, spacing::normal);
    layout->setSpacing(spacing::normal);
    layout->addLayout(top);
    layout->addWidget(m_reasons);
    layout->addWidget(m_problem);
    layout->addWidget(progress);
    layout->addLayout(foot);
}

void SuggestionPanel::setSurroundings(const std::filesystem::path& folder, std::function<Placement()> placement)
{
    m_folder = folder;
    m_placement = std::move(placement);
}

void SuggestionPanel::choosePretrained(const PretrainedModel* model)
{
    m_model->setCurrentIndex(FirstPretrainedEntry + static_cast<int>(model - pretrainedModels().data()));
    m_hasChosenModel = true;
}

void SuggestionPanel::propose()
{
    using enum SuggestionRequest::Start;
    // A model that the user has edited since the last suggestion is their own.
    const Model& model = m_document->experiment().model;
    const bool isSuggested = m_suggestion && m_suggestion->experiment.model == model;
    if (isHidden() && !model.layers.empty() && !isSuggested)
        m_model->setCurrentIndex(OwnEntry);
    else if (isHidden() && model.layers.empty() && !m_hasChosenModel)
        m_model->setCurrentIndex(AutomaticEntry);

    const int entry = m_model->currentIndex();
    const Placement placement = m_placement ? m_placement() : Placement();
    const SuggestionRequest request{
        .experiment = m_document->experiment(),
        .start = entry >= FirstPretrainedEntry ? Pretrained : std::array{Automatic, OwnModel, Scratch}.at(entry),
        .pretrained = entry >= FirstPretrainedEntry ? &pretrainedModels()[entry - FirstPretrainedEntry] : nullptr,
        .minutes = m_minutes->value(),
        .device = placement.device,
        .threads = placement.threads};
    m_suggestion.reset();
    m_isApplied = m_trainsWhenReady = false;
    m_problem->clear();
    show();
    m_task.start([this, request](const Progress& progress) {
        return [this, suggestion = suggest(request, progress)] { showSuggestion(suggestion); };
    });
    showState();
}

void SuggestionPanel::putAway()
{
    m_task.cancel();
    m_train->hide();
    hide();
    emit pendingChanged();
}

void SuggestionPanel::showSuggestion(const Suggestion& suggestion)
{
    m_suggestion = suggestion;
    QString rows;
    for (const std::string& reason : suggestion.reasons)
        rows += QString("<tr><td>•&nbsp;</td><td>%1</td></tr>").arg(QString::fromStdString(reason).toHtmlEscaped());
    m_reasons->setText("<table cellspacing='1'>" + rows + "</table>");
    if (suggestion.download.bytes == 0)
        adopt(m_trainsWhenReady);
    showState();
}

void SuggestionPanel::train()
{
    if (m_isApplied)
        emit trainRequested();
    else if (m_suggestion)
        adopt(true);
    else
        m_trainsWhenReady = true;
    showState();
}

void SuggestionPanel::adopt(bool trains)
{
    const PretrainedModel* model = m_suggestion->pretrained;
    if (!model)
        return apply(m_suggestion->experiment, trains);
    m_problem->clear();
    const auto& input = m_suggestion->experiment.model.input;
    const std::string name = fmt::format("{}-{}x{}.safetensors",
                                         std::filesystem::path(model->source).filename().string(), input[0], input[1]);
    m_task.start([this, model, trains, proposed = m_suggestion->experiment,
                  file = m_folder / name](const Progress& progress) {
        std::filesystem::create_directories(file.parent_path());
        return
            [this, trains, experiment = withWeightsOf(*model, proposed, file, progress)] { apply(experiment, trains); };
    });
}

void SuggestionPanel::apply(const Experiment& experiment, bool trains)
{
    const QScopedValueRollback editing(m_isEditing, true);
    m_isApplied = true;
    m_document->edit(tr("Suggest an Experiment"), experiment);
    showState();
    emit applied();
    if (trains)
        emit trainRequested();
}

void SuggestionPanel::showState()
{
    const bool isReady = m_suggestion && !m_task.isRunning();
    const bool asks = isReady && !m_isApplied && m_suggestion->download.bytes > 0;
    m_reasons->setVisible(m_suggestion.has_value());
    m_fetch->setVisible(asks);
    m_download->setVisible(asks || (isReady && m_isApplied));
    // It stays while new minutes are worked out, so that a click straight after typing them is not lost.
    const bool isThinking = !m_suggestion && m_task.isRunning() && !m_train->isHidden();
    m_train->setVisible(!m_download->isHidden() || isThinking);
    m_train->setEnabled(!isThinking || !m_trainsWhenReady);
    m_train->setText(asks ? tr("Download and Train") : tr("Train"));
    if (asks) {
        const Download& download = m_suggestion->download;
        m_download->setText(
            tr("This needs %1 from %2. Its licence is %3.")
                .arg(QString::fromStdString(formatBytes(download.bytes)),
                     QString::fromStdString(m_suggestion->pretrained->source),
                     download.licence.empty() ? tr("not stated") : QString::fromStdString(download.licence)));
    } else {
        m_download->setText(tr("It is now the open experiment, to edit like any other."));
    }
    emit pendingChanged();
}

} // namespace strata
