#include "monitor/TrainingForm.h"

#include "common/Controls.h"
#include "common/SettingsForm.h"
#include "common/Theme.h"
#include "monitor/FineTuningChoice.h"
#include "monitor/SchedulePreview.h"
#include "session/Document.h"
#include "tasks/Catalogue.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPushButton>

#include <algorithm>

namespace strata {
namespace {

/// Settings of another type that keep what both types have, and a schedule's main rate under its new name.
Settings converted(const Settings& old, const Schema& schema)
{
    Settings settings(schema);
    for (const Setting& setting : schema.settings) {
        if (old.schema().find(setting.key) && !old.isInitial(setting.key))
            settings.set(setting.key, old.value(setting.key));
    }
    const auto rateKey = [](const Schema& of) -> const char* {
        for (const char* key : {"value", "initial", "peak"}) {
            if (of.find(key))
                return key;
        }
        return nullptr;
    };
    if (const char *from = rateKey(old.schema()), *to = rateKey(schema); from && to)
        settings.set(to, old.value(from));
    return settings;
}

/// A setting that the loss does not read is shown only while it has a value to take back.
bool isWorthShowing(const Training& training, const std::string& key)
{
    const auto readsIt = [&](const TaskType* task) { return task->reads(key); };
    return !training.settings.isInitial(key) || readsIt(&training.task()) ||
           std::ranges::none_of(taskCatalogue(), readsIt);
}

} // namespace

TrainingForm::TrainingForm(Document* document, QWidget* parent) : QScrollArea(parent), m_document(document)
{
    auto* body = new QFrame;
    body->setProperty("role", "panel");
    m_layout = new QVBoxLayout(body);
    m_layout->setContentsMargins(spacing::wide, spacing::wide, spacing::wide, spacing::wide);
    m_layout->setSpacing(spacing::tight);

    addGroup(tr("The next run"), {"epochs", "steps", "batch_size"});
    addTypedGroup(tr("Learning rate"), &Training::learningRate, "learning_rate", scheduleCatalogue());
    m_layout->addWidget(new SchedulePreview(document));
    auto* test = new QPushButton(tr("Find a Rate…"));
    test->setObjectName("findRate");
    test->setProperty("role", "compact");
    test->setToolTip(tr("Train briefly at rising rates, draw the loss against them, and suggest one"));
    connect(test, &QPushButton::clicked, this, &TrainingForm::rateTestRequested);
    m_layout->addWidget(test, 0, Qt::AlignLeft);
    addTypedGroup(tr("Optimizer"), &Training::optimizer, "optimizer", optimizerCatalogue());
    addGroup(tr("Loss and metrics"), {"loss", "label_smoothing", "class_weights", "top_k", "beam_width"});
    addHeading(tr("Fine-tuning"), new FineTuningChoice(document));
    addForm({.form = new SettingsForm, .part = &Training::settings, .keys = {"init", "init_paths"}});
    addGroup(tr("Validation and ending early"), {"validate_every", "recalibrate", "patience", "target_loss"});
    addGroup(tr("Checkpoints"), {"checkpoint_every", "keep_checkpoints"});
    addGroup(tr("Speed"), {"precision", "feature_cache", "rewrites", "monitoring"});
    addGroup(tr("More"), ungroupedKeys());
    m_layout->addStretch();

    setProperty("role", "panel");
    setWidget(body);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setFocusPolicy(Qt::NoFocus);
    setAccessibleName(tr("Training settings"));
    setMinimumWidth(296);

    connect(document, &Document::changed, this, &TrainingForm::follow);
}

void TrainingForm::addHeading(const QString& title, QWidget* control)
{
    if (m_layout->count() > 0)
        m_layout->addSpacing(spacing::wide);
    auto* heading = new PlainLabel(title, PlainLabel::Role::Heading);
    heading->setMinimumWidth(SettingsForm::labelWidth);
    auto* row = new QHBoxLayout;
    row->setSpacing(spacing::normal);
    row->addWidget(heading);
    if (control)
        row->addWidget(control, 1);
    m_layout->addLayout(row);
}

void TrainingForm::addForm(Group group)
{
    SettingsForm* form = group.form;
    m_layout->addWidget(form);
    connect(form, &SettingsForm::edited, this,
            [this, form, part = group.part, prefix = group.prefix](const QString& field) {
                const std::string key = field.toStdString();
                Experiment experiment = m_document->experiment();
                (experiment.training.*part).set(key, form->settings().value(key));
                const QString label = QString::fromStdString(form->settings().schema().find(key)->label);
                m_document->edit(tr("Change %1").arg(label), std::move(experiment),
                                 QString::fromStdString("training." + prefix + key));
            });
    m_groups.push_back(std::move(group));
    // Making its fields before the next group's puts them in their place in the tab order.
    follow();
}

void TrainingForm::addGroup(const QString& title, std::vector<std::string> keys)
{
    addHeading(title);
    addForm({.form = new SettingsForm, .part = &Training::settings, .keys = std::move(keys)});
}

void TrainingForm::addTypedGroup(const QString& title, Settings Training::* part, const std::string& name,
                                 const std::vector<Schema>& catalogue)
{
    auto* type = new QComboBox;
    type->setObjectName(name);
    type->setAccessibleName(title);
    for (const Schema& schema : catalogue) {
        type->addItem(QString::fromStdString(schema.title), QString::fromStdString(schema.type));
        type->setItemData(type->count() - 1, QString::fromStdString(schema.help), Qt::ToolTipRole);
    }
    connect(type, &QComboBox::activated, this, [this, title, part, &catalogue](int index) {
        Experiment experiment = m_document->experiment();
        experiment.training.*part = converted(experiment.training.*part, catalogue[index]);
        m_document->edit(tr("Change %1").arg(title), std::move(experiment));
    });
    addHeading(title, type);
    addForm({.form = new SettingsForm, .part = part, .prefix = name + '.', .type = type});
}

std::vector<std::string> TrainingForm::ungroupedKeys() const
{
    std::vector<std::string> keys;
    for (const Setting& setting : trainingSchema().settings) {
        const auto holds = [&](const Group& group) { return std::ranges::count(group.keys, setting.key) > 0; };
        if (std::ranges::none_of(m_groups, holds))
            keys.push_back(setting.key);
    }
    return keys;
}

void TrainingForm::follow()
{
    const Experiment& experiment = m_document->experiment();
    const std::vector<TrainingProblem> problems = trainingProblems(experiment.training, m_document->plan());
    for (const Group& group : m_groups) {
        const Settings& settings = experiment.training.*group.part;
        std::vector<std::string> keys = group.keys;
        std::erase_if(keys, [&](const std::string& key) { return !isWorthShowing(experiment.training, key); });
        group.form->setFolder(experiment.folder);
        group.form->setSettings(settings, keys);
        if (group.type) {
            group.type->setCurrentIndex(group.type->findData(QString::fromStdString(settings.type())));
            group.type->setToolTip(QString::fromStdString(settings.schema().help));
        }

        std::map<std::string, std::string> own;
        for (const TrainingProblem& problem : problems) {
            if (problem.setting.starts_with(group.prefix))
                own.emplace(problem.setting.substr(group.prefix.size()), problem.message);
        }
        group.form->setProblems(own);
    }
}

} // namespace strata
