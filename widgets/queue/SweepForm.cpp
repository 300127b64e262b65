#include "queue/SweepForm.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "core/Error.h"
#include "runs/loop/RunControl.h"
#include "session/BackgroundTask.h"
#include "session/Document.h"
#include "session/RunText.h"
#include "sweeps/RunSettings.h"

#include <QAbstractItemView>
#include <QCheckBox>
#include <QComboBox>
#include <QCompleter>
#include <QFileInfo>
#include <QGridLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QSpinBox>
#include <QToolButton>

namespace strata {
namespace {

QSpinBox* makeCount(const char* name, const QString& accessibleName, int lowest, int initial)
{
    auto* count = new QSpinBox;
    count->setObjectName(name);
    count->setAccessibleName(accessibleName);
    count->setRange(lowest, maxTrials);
    count->setValue(initial);
    count->setAlignment(Qt::AlignRight);
    return count;
}

/// The list shows short keys. Anything else that is typed is taken as a whole dotted key.
std::string keyOf(const QComboBox& choice)
{
    const QString text = choice.currentText().trimmed();
    const int row = choice.findText(text);
    return (row >= 0 ? choice.itemData(row).toString() : text).toStdString();
}

} // namespace

SweepForm::SweepForm(const Document* document, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_axisRows(new QVBoxLayout),
      m_more(new QPushButton(icon("add"), tr("Vary Another Setting"))),
      m_search(new QComboBox),
      m_draws(makeCount("draws", tr("Combinations to draw"), 1, 10)),
      m_seeds(makeCount("seeds", tr("Seeds"), 1, 1)),
      m_crossValidates(new QCheckBox(tr("Cross-validate, folds"))),
      m_folds(makeCount("folds", tr("Folds"), 2, 5)),
      m_stopsPoor(new QCheckBox(tr("Stop poor runs early"))),
      m_summary(new PlainLabel),
      m_submit(new QPushButton),
      m_checking(new BackgroundTask(this))
{
    m_summary->setObjectName("sweepSummary");
    m_summary->setWordWrap(true);
    m_summary->setMinimumWidth(1);
    m_submit->setObjectName("addToQueue");
    m_submit->setProperty("role", "primary");

    auto* scroll = new QScrollArea;
    scroll->setWidgetResizable(true);
    scroll->setFocusPolicy(Qt::NoFocus);
    scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroll->setWidget(makeFields());
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(spacing::normal);
    layout->addWidget(scroll, 1);
    layout->addWidget(m_summary);
    layout->addWidget(m_submit);

    connect(m_more, &QPushButton::clicked, this, [this] {
        addAxis();
        m_axes.back().key->setFocus();
    });
    connect(m_search, &QComboBox::currentIndexChanged, this, &SweepForm::review);
    for (QSpinBox* count : {m_draws, m_seeds, m_folds})
        connect(count, &QSpinBox::valueChanged, this, &SweepForm::review);
    for (QCheckBox* box : {m_crossValidates, m_stopsPoor})
        connect(box, &QCheckBox::toggled, this, &SweepForm::review);
    connect(m_submit, &QPushButton::clicked, this, &SweepForm::submit);
    connect(m_checking, &BackgroundTask::failed, this, [this](const QString& problem) {
        review();
        say(problem, true);
    });
    connect(document, &Document::changed, this, &SweepForm::followDocument);
    addAxis();
}

QWidget* SweepForm::makeFields()
{
    m_more->setObjectName("addAxis");
    m_search->setObjectName("search");
    m_search->setAccessibleName(tr("Combinations to try"));
    m_search->addItems({tr("Every combination"), tr("Random combinations")});
    m_crossValidates->setObjectName("crossValidate");
    m_crossValidates->setToolTip(tr("Each fold of the training data is the test set once, and the next validates."));
    m_stopsPoor->setObjectName("stopPoor");
    m_stopsPoor->setToolTip(tr("From a quarter of the way, a run stops if it is behind the median of earlier ones."));
    m_axisRows->setSpacing(spacing::wide);

    auto* hint =
        new PlainLabel(tr("A list: 32, 64, 128\nA range to draw from: 0.1..0.5\nOn a log scale: log:1e-4..1e-2"),
                       PlainLabel::Role::Muted);
    hint->setWordWrap(true);
    auto* options = new QGridLayout;
    options->setColumnStretch(0, 1);
    options->addWidget(m_search, 0, 0);
    options->addWidget(m_draws, 0, 1);
    options->addWidget(new PlainLabel(tr("Seeds for each")), 1, 0);
    options->addWidget(m_seeds, 1, 1);
    options->addWidget(m_crossValidates, 2, 0);
    options->addWidget(m_folds, 2, 1);
    options->addWidget(m_stopsPoor, 3, 0, 1, 2);
    options->setRowMinimumHeight(3, m_folds->sizeHint().height());

    auto* fields = new QWidget;
    auto* column = new QVBoxLayout(fields);
    column->setContentsMargins(0, spacing::normal, 0, 0);
    column->setSpacing(spacing::normal);
    column->addWidget(new PlainLabel(tr("Settings to vary"), PlainLabel::Role::Heading));
    column->addLayout(m_axisRows);
    column->addWidget(hint);
    column->addWidget(m_more, 0, Qt::AlignLeft);
    column->addSpacing(spacing::normal);
    column->addWidget(new PlainLabel(tr("What to run"), PlainLabel::Role::Heading));
    column->addLayout(options);
    column->addStretch();
    return fields;
}

void SweepForm::addAxis()
{
    const AxisRow row{new QWidget, new QComboBox, new QLineEdit};
    row.key->setObjectName("axisKey");
    row.key->setAccessibleName(tr("Setting to vary"));
    row.key->setEditable(true);
    row.key->setInsertPolicy(QComboBox::NoInsert);
    row.key->setMaxVisibleItems(18);
    row.key->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    row.key->lineEdit()->setPlaceholderText(tr("Choose or type a setting"));
    row.key->completer()->setFilterMode(Qt::MatchContains);
    row.key->completer()->setCompletionMode(QCompleter::PopupCompletion);
    row.values->setObjectName("axisValues");
    row.values->setAccessibleName(tr("Its values"));
    auto* remove = new QToolButton;
    remove->setIcon(icon("close", &Colours::mutedText));
    remove->setAccessibleName(tr("Leave this setting alone"));
    remove->setToolTip(remove->accessibleName());

    auto* grid = new QGridLayout(row.widget);
    grid->setContentsMargins({});
    grid->setSpacing(spacing::tight);
    grid->addWidget(row.key, 0, 0);
    grid->addWidget(remove, 0, 1);
    grid->addWidget(row.values, 1, 0);
    m_axisRows->addWidget(row.widget);
    row.widget->show();
    m_axes.push_back(row);
    offerKeys(row);
    orderTabs();

    connect(row.key, &QComboBox::currentTextChanged, this, &SweepForm::review);
    connect(row.values, &QLineEdit::textChanged, this, &SweepForm::review);
    connect(remove, &QToolButton::clicked, this, [this, row] {
        std::erase_if(m_axes, [&](const AxisRow& other) { return other.widget == row.widget; });
        row.widget->deleteLater();
        review();
    });
    review();
}

void SweepForm::orderTabs()
{
    std::vector<QWidget*> order;
    for (const AxisRow& row : m_axes)
        order.insert(order.end(), {row.key, row.values, row.widget->findChild<QToolButton*>()});
    order.insert(order.end(), {m_more, m_search, m_draws, m_seeds, m_crossValidates, m_folds, m_stopsPoor, m_submit});
    for (std::size_t at = 1; at < order.size(); ++at)
        setTabOrder(order[at - 1], order[at]);
}

void SweepForm::showEvent(QShowEvent*)
{
    followDocument();
}

void SweepForm::followDocument()
{
    if (!isVisible())
        return;
    m_values = RunSettings(m_document->experiment()).values;
    m_values.erase(outlineKey);
    for (const AxisRow& row : m_axes)
        offerKeys(row);
    review();
}

void SweepForm::offerKeys(const AxisRow& row) const
{
    const QSignalBlocker quiet(row.key);
    const QString typed = row.key->currentText();
    row.key->clear();
    QSet<QString> offered;
    for (const char* section : {"model.values.", "training.", "model.input", "model.layers.", "data."}) {
        for (const auto& [key, value] : m_values) {
            if (!key.starts_with(section))
                continue;
            const QString brief = QString::fromStdString(shortKey(key));
            row.key->addItem(offered.contains(brief) ? QString::fromStdString(key) : brief,
                             QString::fromStdString(key));
            offered << brief;
        }
    }
    row.key->setCurrentIndex(row.key->findText(typed));
    row.key->setEditText(typed);
}

Sweep SweepForm::plan() const
{
    SweepDesign design{.draws = m_search->currentIndex() == 1 ? m_draws->value() : 0,
                       .seeds = m_seeds->value(),
                       .folds = m_crossValidates->isChecked() ? m_folds->value() : 0,
                       .stopsPoorTrials = m_stopsPoor->isChecked()};
    for (const AxisRow& row : m_axes) {
        if (const std::string key = keyOf(*row.key); !key.empty() || !row.values->text().isEmpty())
            design.axes.push_back(parseAxis(key, row.values->text().toStdString()));
    }
    const QString& file = m_document->filePath();
    const QString title = file.isEmpty() ? m_document->title() : QFileInfo(file).completeBaseName();
    return planSweep(title.toStdString(), m_document->experiment(), design);
}

void SweepForm::review()
{
    m_checking->cancel();
    m_draws->setEnabled(m_search->currentIndex() == 1);
    m_folds->setEnabled(m_crossValidates->isChecked());
    m_submit->setText(tr("Add to the Queue"));
    bool unfinished = false;
    for (const AxisRow& row : m_axes) {
        const std::string key = keyOf(*row.key);
        const auto now = m_values.find(key);
        row.values->setPlaceholderText(now == m_values.end() ? tr("Values")
                                                             : tr("Values (now %1)").arg(now->second.c_str()));
        unfinished = unfinished || key.empty() != row.values->text().isEmpty();
    }
    m_submit->setEnabled(false);
    if (unfinished) {
        say(tr("Give each setting its values."), false);
        return;
    }
    try {
        const qint64 runs = std::ssize(plan().trials);
        say(runs == 1 ? tr("One run of “%1” as it is now.").arg(m_document->title())
                      : tr("%1 runs of “%2”.").arg(RunText::count(runs), m_document->title()),
            false);
        m_submit->setEnabled(true);
    } catch (const InputError& error) {
        say(error.what(), true);
    }
}

void SweepForm::submit()
{
    if (m_checking->isRunning()) {
        review();
        return;
    }
    m_checking->run(
        [sweep = plan()](const std::stop_token& stop) {
            checkSweep(sweep, [&](auto...) {
                if (stop.stop_requested())
                    throw StopRequested{};
            });
            return sweep;
        },
        [this](const Sweep& sweep) {
            review();
            emit made(sweep);
        });
    say(tr("Checking every run’s settings and data…"), false);
    m_submit->setText(tr("Cancel"));
}

void SweepForm::say(const QString& text, bool isProblem)
{
    m_summary->setText(text);
    m_summary->setRole(isProblem ? PlainLabel::Role::Error : PlainLabel::Role::Muted);
}

} // namespace strata
