#include "dataset/DataSettings.h"

#include "common/Controls.h"
#include "common/SettingsForm.h"
#include "common/Theme.h"
#include "core/Text.h"
#include "dataset/OpenData.h"
#include "dataset/SettingsList.h"
#include "dataset/SourceEditor.h"
#include "session/Document.h"
#include "settings/SettingKinds.h"

#include <QBoxLayout>

namespace strata {

namespace {

Setting choiceAmong(const std::vector<Schema>& catalogue, const std::string& key, const QString& label)
{
    std::vector<std::string> types;
    types.reserve(catalogue.size());
    QStringList help;
    for (const Schema& schema : catalogue) {
        types.push_back(schema.type);
        help << QString::fromStdString(schema.type + ": " + schema.help);
    }
    return setting::choice(key, label.toStdString(), types, help.join('\n').toStdString());
}

/// The members of Data that have no schema in the engine, so that the same forms can edit them.
Schema describeMembers()
{
    const auto words = [](const QString& text) { return text.toStdString(); };
    return {
        .settings = {
            setting::number(
                "share", words(DataSettings::tr("From training")), {}, setting::belowOne,
                words(DataSettings::tr("The share of the training data that validates; 0 for none. If it is "
                                       "not set, the source's own split does, or else 0.1."))),
            choiceAmong(scaleCatalogue(), "scale", DataSettings::tr("Scale")),
            choiceAmong(targetScaleCatalogue(), "target_scale", DataSettings::tr("Target scale")),
            setting::make(SettingKind::Texts, "classes", words(DataSettings::tr("Classes")), {}, {},
                          words(DataSettings::tr("Their order, with commas. If it is not set, they are sorted."))),
            setting::make(SettingKind::Text, "alphabet", words(DataSettings::tr("Alphabet")), {}, {},
                          words(DataSettings::tr("For text: the characters in order. If it is not set, the data's."))),
            setting::flag("folds", words(DataSettings::tr("Use folds")), false, foldsSchema().help)}};
}

Settings membersOf(const Data& data)
{
    static const Schema schema = describeMembers();
    Settings members(schema);
    members.set("scale", data.scale.type())
        .set("target_scale", data.targetScale.type())
        .set("folds", data.folds.has_value());
    if (data.validationShare)
        members.set("share", *data.validationShare);
    if (!data.classes.empty())
        members.set("classes", data.classes);
    if (!data.alphabet.empty())
        members.set("alphabet", data.alphabet);
    return members;
}

/// Without those that are for another kind of sample, unless they are set.
std::vector<std::string> generalKeys(const Experiment& experiment, const Plan& plan)
{
    const TaskType& task = experiment.training.task(plan);
    const bool isVolume = experiment.model.input.size() == 4;
    const std::map<std::string, bool> applies{
        {"orientation", isVolume},
        {"spacing", isVolume},
        {"direction", task.takes(LabelKind::Texts)},
        {"ignore", task.takes(LabelKind::Masks)},
        {"palette", task.takes(LabelKind::Masks)},
        {"channel_files", false},
        {"views", !experiment.data.augment.empty() && !experiment.data.takesPatches()},
        {"patches", experiment.data.takesPatches()},
        {"foreground", experiment.data.takesPatches()}};
    std::vector<std::string> keys;
    for (const Setting& setting : dataSchema().settings) {
        const bool isIdle = applies.contains(setting.key) && !applies.at(setting.key);
        if (!isIdle || experiment.data.settings.has(setting.key))
            keys.push_back(setting.key);
    }
    return keys;
}

} // namespace

DataSettings::DataSettings(Document* document, QWidget* parent) : QScrollArea(parent), m_document(document)
{
    auto* content = new QWidget;
    m_layout = new QVBoxLayout(content);
    m_layout->setContentsMargins(spacing::wide, 0, spacing::wide, spacing::wide);
    m_layout->setSpacing(spacing::tight);

    addSource(tr("Training"), &Data::train);
    addSource(tr("Validation"), &Data::validation);
    m_share = addForm([](Data& edited, const Settings& form) {
        edited.validationShare = form.has("share") ? std::optional(form.number("share")) : std::nullopt;
    });
    addSource(tr("Test"), &Data::test);

    addHeading(tr("Preparation"));
    m_scaleType = addForm([](Data& edited, const Settings& form) {
        edited.scale = Settings(*findSchema(scaleCatalogue(), form.text("scale")));
    });
    m_scale = addForm([](Data& edited, const Settings& form) { edited.scale = form; });
    m_targetScaleType = addForm([](Data& edited, const Settings& form) {
        edited.targetScale = Settings(*findSchema(targetScaleCatalogue(), form.text("target_scale")));
    });
    m_targetScale = addForm([](Data& edited, const Settings& form) { edited.targetScale = form; });
    m_general = addForm([](Data& edited, const Settings& form) { edited.settings = form; });
    m_labels = addForm([](Data& edited, const Settings& form) {
        edited.classes = form.texts("classes");
        edited.alphabet = form.has("alphabet") ? form.text("alphabet") : "";
    });
    m_useFolds = addForm([](Data& edited, const Settings& form) {
        edited.folds = form.flag("folds") ? std::optional(Settings(foldsSchema())) : std::nullopt;
    });
    m_folds = addForm([](Data& edited, const Settings& form) { edited.folds = form; });

    addHeading(tr("Subsets to watch"));
    m_watch = new SettingsList("watch", {&watchSchema()}, tr("Watch some rows"));
    m_watch->setToolTip(QString::fromStdString(watchSchema().help));
    m_layout->addWidget(m_watch);
    m_layout->addStretch();
    connect(m_watch, &SettingsList::edited, this, [this](const std::vector<Settings>& items, const QString& field) {
        edit(field, [&](Data& edited) { edited.watch = items; });
    });

    setWidget(content);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setFocusPolicy(Qt::NoFocus);
    setAccessibleName(tr("Data settings"));
    connect(document, &Document::replaced, this, [this] { m_isMending = false; });
    connect(document, &Document::changed, this, &DataSettings::refresh);
    refresh();
}

void DataSettings::setOpened(const OpenData& opened)
{
    m_survey = opened.survey;
    if (opened.survey || !opened.error.isEmpty())
        m_isMending = !opened.survey;
    m_general->showInForce(opened.dataset ? opened.dataset->resolved().settings : Settings(dataSchema()));
    for (std::size_t at = 0; at < allSplits.size(); ++at) {
        const std::int64_t size = opened.dataset ? opened.dataset->split(allSplits[at]).size() : 0;
        m_sources[at].first->setNote(size > 0 ? QString::fromStdString(counted(size, "sample")) : QString());
    }
    refresh();
}

void DataSettings::addSource(const QString& title, Source Data::* source)
{
    auto* editor = new SourceEditor(title);
    m_layout->addSpacing(spacing::normal);
    m_layout->addWidget(editor);
    m_sources.emplace_back(editor, source);
    connect(editor, &SourceEditor::edited, this, [this, title, source](const Source& given, const QString& key) {
        const QString field = title + ' ' + key;
        // Another path is other data, unless it mends one that could not be read. A template's is never mended.
        const Source& before = m_document->experiment().data.train;
        const bool isTemplate = m_document->filePath().isEmpty() && !m_document->isModified();
        m_isMending = !before.isGiven() || (m_isMending && !isTemplate);
        if (source == &Data::train && !m_isMending && given.paths != before.paths) {
            Experiment experiment = withTrainingData(m_document->experiment(), {});
            experiment.data.train.paths = given.paths;
            m_document->edit(tr("Change the Data"), std::move(experiment), field);
            return;
        }
        edit(field, [&](Data& edited) {
            edited.*source = given;
            if (edited.validation.isGiven())
                edited.validationShare.reset();
        });
    });
}

SettingsForm* DataSettings::addForm(const Change& change)
{
    auto* form = new SettingsForm;
    m_layout->addWidget(form);
    connect(form, &SettingsForm::edited, this, [this, form, change](const QString& key) {
        edit("data " + key, [&](Data& edited) { change(edited, form->settings()); });
    });
    return form;
}

void DataSettings::addHeading(const QString& title)
{
    m_layout->addSpacing(spacing::wide);
    m_layout->addWidget(new PlainLabel(title, PlainLabel::Role::Heading));
}

void DataSettings::edit(const QString& field, const std::function<void(Data&)>& change)
{
    Experiment experiment = m_document->experiment();
    change(experiment.data);
    m_document->edit(tr("Change the Data"), std::move(experiment), field);
}

void DataSettings::refresh()
{
    const Experiment& experiment = m_document->experiment();
    const Data& now = experiment.data;
    const std::vector<DataProblem> problems = dataProblems(now);
    const Settings members = membersOf(now);
    for (const auto& [editor, source] : m_sources)
        editor->setSource(now.*source, m_survey ? m_survey->format : "", experiment.folder);
    m_share->setSettings(members, {"share"});
    m_share->setVisible(!now.validation.isGiven());
    m_scaleType->setSettings(members, {"scale"});
    m_scale->setSettings(now.scale);
    m_scale->setProblems(problemsUnder(problems, "scale."));
    m_scale->setVisible(!now.scale.schema().settings.empty());
    m_targetScaleType->setSettings(members, {"target_scale"});
    m_targetScaleType->setVisible(experiment.training.task().traits.predictsQuantities ||
                                  now.targetScale != Data().targetScale);
    m_targetScale->setSettings(now.targetScale);
    m_targetScale->setVisible(!now.targetScale.schema().settings.empty());
    m_general->setSettings(now.settings, generalKeys(experiment, m_document->plan()));
    m_general->setProblems(problemsUnder(problems, ""));

    std::vector<std::string> labelKeys{experiment.training.task().takes(LabelKind::Texts) ? "alphabet" : "classes"};
    if (const char* other = labelKeys.front() == "classes" ? "alphabet" : "classes"; members.has(other))
        labelKeys.emplace_back(other);
    m_labels->setSettings(members, labelKeys);
    m_labels->setProblems(problemsUnder(problems, ""));

    m_useFolds->setSettings(members, {"folds"});
    m_folds->setSettings(now.folds.value_or(Settings(foldsSchema())));
    m_folds->setProblems(problemsUnder(problems, "folds."));
    m_folds->setVisible(now.folds.has_value());
    m_watch->setItems(now.watch, problems);

    QStringList columns;
    for (const std::string& column : m_survey ? m_survey->columns : std::vector<std::string>())
        columns << QString::fromStdString(column);
    m_general->setSuggestions("group",
                              columns + QStringList{QString::fromUtf8(groupBySubfolders), QString::fromUtf8(noGroups)});
    m_folds->setSuggestions("column", columns);
}

} // namespace strata
