#include "editor/LayerForm.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "common/SettingsForm.h"
#include "common/Theme.h"
#include "common/ValueEdit.h"
#include "core/Error.h"
#include "core/Text.h"
#include "editor/LayerActions.h"
#include "editor/LayerWords.h"
#include "editor/StackView.h"
#include "editor/ValueList.h"
#include "graph/LinkEdits.h"
#include "graph/Links.h"
#include "graph/NamedValues.h"
#include "session/Document.h"

#include <QAbstractItemView>
#include <QBoxLayout>
#include <QComboBox>
#include <QGridLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QToolButton>

#include <algorithm>
#include <ranges>

namespace strata {

namespace {

using Role = PlainLabel::Role;

const auto toQString = QString::fromStdString;

/// The parts of an Experiment that have no schema in the engine, so that the same form can edit them.
const Schema& experimentSchema()
{
    const auto setting = [](const char* key, const QString& label, const QString& help, SettingKind kind) {
        return Setting{.key = key, .label = label.toStdString(), .help = help.toStdString(), .kind = kind};
    };
    static const Schema schema = [&] {
        Setting input =
            setting("input", LayerForm::tr("Input shape"),
                    LayerForm::tr("One to four sizes, channels last, such as 28×28×1."), SettingKind::Sizes);
        input.required = true;
        input.range.low = 1;
        input.range.high = std::numeric_limits<int>::max();
        return Schema{.settings = {input,
                                   setting("name", LayerForm::tr("Experiment"),
                                           LayerForm::tr("Its name, which its runs carry too."), SettingKind::Text),
                                   setting("description", LayerForm::tr("Description"),
                                           LayerForm::tr("A line on what it is for."), SettingKind::Text)}};
    }();
    return schema;
}

Value textOrNone(const std::string& value)
{
    return value.empty() ? Value() : Value(value);
}

QString fieldName(const LayerAddress& address, const QString& key)
{
    return QString("layer %1 %2").arg(toQString(formatShape(address)), key);
}

/// The earlier layers that own tensors of the right kind.
QStringList possibleOwners(const Plan& plan, const LayerAddress& address, const Model& model)
{
    const std::string& type = findLayer(model, address)->type();
    QStringList paths;
    for (const PlannedTensor& tensor : plan.tensors) {
        if (tensor.owner < address && findLayer(model, tensor.owner)->type() == type)
            paths << toQString(tensor.name).section('.', 0, -2);
    }
    paths.removeDuplicates();
    return paths;
}

/// The nearest come first, each with the shape that the reader's first copy would get from it.
std::vector<LinkChoices::Source> possibleSources(const Plan& plan, const LayerAddress& reader, const Model& model)
{
    const std::vector<const PlannedLayer*> uses = usesOf(plan, reader);
    std::vector<LinkChoices::Source> sources;
    for (const PlannedLayer& node : std::views::reverse(plan.nodes)) {
        if (uses.empty() || !canLink(node.address, reader))
            continue;
        if (const std::string path = linkPath(model, node.address, reader);
            followedFrom(uses.front()->path, path) == node.path)
            sources.push_back({toQString(path), toQString(formatShape(node.output))});
    }
    sources.push_back({toQString(linkPath(model, {}, reader)), toQString(formatShape(plan.input))});
    return sources;
}

QString wordsForNoLink(const std::string& key, const LayerAddress& reader)
{
    if (key != "from")
        return LayerForm::tr("none");
    if (reader.back() > 0)
        return LayerForm::tr("the layer before");
    return reader.size() == 1 ? LayerForm::tr("the input") : LayerForm::tr("its block’s input");
}

/// Most layers have these settings and few use them, so they are shown on request.
bool isRareSetting(const Setting& setting)
{
    return setting.key == "from" || setting.key == "rate_scale" || setting.key == "restore" || setting.key == "shares";
}

/// A layer may change to any type of the same kind. Tokens have attention's colour, but change the shape.
LayerFamily kindOf(const LayerType& type)
{
    return type.schema.type == "tokens" ? LayerFamily::Reshape : type.family;
}

PlainLabel* paragraph(Role role)
{
    auto* label = new PlainLabel({}, role);
    label->setWordWrap(true);
    label->setMinimumWidth(1);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

void setOptionalText(QLabel* label, const QString& words)
{
    label->setText(words);
    label->setVisible(!words.isEmpty());
}

} // namespace

LayerForm::LayerForm(Document* document, StackView* stack, LayerActions* actions, QWidget* parent)
    : QScrollArea(parent),
      m_document(document),
      m_stack(stack),
      m_actions(actions),
      m_title(paragraph(Role::Title)),
      m_help(paragraph(Role::Muted)),
      m_problem(new Notice),
      m_fix(new QPushButton),
      m_nameNumber(new QPushButton),
      m_identity(new QWidget),
      m_name(new QLineEdit),
      m_nameProblem(paragraph(Role::Error)),
      m_typeLabel(new PlainLabel(tr("Type"))),
      m_type(new QComboBox),
      m_form(new SettingsForm),
      m_more(new QToolButton),
      m_values(new ValueList(document)),
      m_card(new QFrame),
      m_arithmetic(paragraph(Role::Heading)),
      m_facts(paragraph(Role::Muted))
{
    m_name->setObjectName("layerName");
    m_name->setAccessibleName(tr("Name"));
    m_type->setObjectName("layerType");
    m_type->setAccessibleName(tr("Type"));
    m_type->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_type->setMaxVisibleItems(24);
    m_more->setObjectName("moreSettings");
    m_more->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    m_more->setIconSize({14, 14});
    m_fix->setObjectName("fix");
    m_nameNumber->setObjectName("nameNumber");
    m_nameNumber->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_arithmetic->setObjectName("arithmetic");
    m_card->setProperty("role", "card");

    auto* identity = new QGridLayout(m_identity);
    identity->setContentsMargins({});
    identity->setHorizontalSpacing(spacing::normal);
    identity->setVerticalSpacing(spacing::tight);
    identity->setColumnMinimumWidth(0, SettingsForm::labelWidth);
    identity->setColumnStretch(1, 1);
    identity->addWidget(new PlainLabel(tr("Name")), 0, 0);
    identity->addWidget(m_name, 0, 1);
    identity->addWidget(m_nameProblem, 1, 0, 1, 2);
    identity->addWidget(m_typeLabel, 2, 0);
    identity->addWidget(m_type, 2, 1);

    auto* card = new QVBoxLayout(m_card);
    card->setContentsMargins(spacing::wide, spacing::normal, spacing::wide, spacing::normal);
    card->setSpacing(spacing::tight);
    card->addWidget(m_arithmetic);
    card->addWidget(m_facts);

    auto* content = new QWidget;
    auto* layout = new QVBoxLayout(content);
    layout->setContentsMargins(spacing::wide, spacing::wide, spacing::wide, spacing::wide);
    layout->setSpacing(spacing::tight);
    layout->addWidget(m_title);
    layout->addWidget(m_help);
    layout->addSpacing(spacing::tight);
    layout->addWidget(m_identity);
    layout->addWidget(m_form);
    layout->addWidget(m_nameNumber);
    layout->addWidget(m_more, 0, Qt::AlignLeft);
    layout->addSpacing(spacing::tight);
    layout->addWidget(m_problem);
    layout->addWidget(m_fix);
    layout->addWidget(m_values);
    layout->addWidget(m_card);
    layout->addStretch();
    setWidget(content);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setFocusPolicy(Qt::NoFocus);
    setAccessibleName(tr("Layer settings"));

    connect(stack, &StackView::settled, this, &LayerForm::refresh);
    connect(stack, &StackView::editRequested, this, [this] { focusField(); });
    connect(actions, &LayerActions::fieldRequested, this, &LayerForm::focusField);
    connect(m_form, &SettingsForm::edited, this, &LayerForm::applySetting);
    connect(m_form, &SettingsForm::errorChanged, this, &LayerForm::offerNaming);
    connect(m_nameNumber, &QPushButton::clicked, this, [this] {
        m_stack->setFocus();
        m_actions->apply(tr("Add Value"), EditedModel(*m_named));
    });
    connect(m_more, &QToolButton::clicked, this, [this] {
        m_showsAll = !m_showsAll;
        m_revealed.clear();
        refresh();
    });
    connect(m_name, &QLineEdit::textEdited, this, &LayerForm::applyName);
    connect(m_fix, &QPushButton::clicked, this, [this] { m_actions->applyFix(Problem(*problem())); });
    connect(m_type, &QComboBox::activated, this, [this] {
        const std::string type = m_type->currentData().toString().toStdString();
        m_actions->apply(tr("Change Type"), changeType(m_document->experiment().model, m_address, type));
    });
    refresh();
}

void LayerForm::focusField(const QString& key)
{
    if (!key.isEmpty() && !m_form->field(key.toStdString()) && m_revealed.insert(key.toStdString()).second)
        refresh();
    const auto& settings = m_form->settings().schema().settings;
    QWidget* field = m_form->field(key.isEmpty() && !settings.empty() ? settings.front().key : key.toStdString());
    if (!field)
        field = m_name;
    field->setFocus(Qt::TabFocusReason);
    ensureWidgetVisible(field);
}

void LayerForm::keyPressEvent(QKeyEvent* event)
{
    if (event->key() != Qt::Key_Escape && event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter) {
        QScrollArea::keyPressEvent(event);
        return;
    }
    m_stack->setFocus();
    refresh();
}

void LayerForm::refresh()
{
    const Diagram::Row& row = m_stack->currentRow();
    const LayerAddress before = std::exchange(m_address, row.isLayer() ? row.address : LayerAddress());
    // It may be that of a layer inside a folded container.
    if (row.problem)
        m_address = row.problem->address;
    if (row.kind == Diagram::Kind::Empty)
        m_address.assign(row.address.begin(), row.address.end() - 2);
    if (m_address != before)
        m_revealed.clear();

    const Layer* layer = findLayer(m_document->experiment().model, m_address);
    m_identity->setVisible(layer != nullptr);
    m_values->setVisible(layer == nullptr);
    if (layer)
        showLayer(*layer);
    else
        showExperiment();
    showProblem();
    m_nameNumber->hide();
}

void LayerForm::showExperiment()
{
    const Experiment& experiment = m_document->experiment();
    m_title->setText(tr("Input"));
    m_help->setText(tr("One sample's shape, channels last: features, steps×features, height×width×channels, or "
                       "depth×height×width×channels."));
    Settings settings(experimentSchema());
    settings.set("input", experiment.model.input);
    settings.set("name", textOrNone(experiment.name)).set("description", textOrNone(experiment.description));
    // One size reads back from its field as a number.
    if (experiment.model.input.size() == 1)
        settings.set("input", std::int64_t{experiment.model.input.front()});
    m_form->setVariables({});
    m_form->setSettings(settings);
    m_more->hide();
    m_values->refresh();
    setOptionalText(m_arithmetic, toQString(experiment.name));
    m_facts->setText(toQString(experiment.description));
    m_card->setVisible(!experiment.description.empty());
}

void LayerForm::showLayer(const Layer& layer)
{
    const Schema& schema = layer.settings.schema();
    m_title->setText(toQString(schema.title));
    m_help->setText(toQString(schema.help));
    if (!m_renaming) {
        m_name->setText(toQString(layer.name));
        setOptionalText(m_nameProblem, {});
    }
    showTypes(layer);
    showSettings(layer.settings);
    showFacts(usesOf(m_document->plan(), m_address));
}

void LayerForm::showTypes(const Layer& layer)
{
    const LayerFamily kind = kindOf(typeOf(layer.settings));
    m_type->clear();
    for (const bool rare : {false, true}) {
        const int above = m_type->count();
        for (const LayerType& type : layerCatalogue()) {
            if (kindOf(type) == kind && layer.lists.empty() && isRareType(type.schema.type) == rare)
                m_type->addItem(toQString(type.schema.title), toQString(type.schema.type));
        }
        if (above > 0 && m_type->count() > above)
            m_type->insertSeparator(above);
    }
    m_type->view()->setMinimumWidth(m_type->view()->sizeHintForColumn(0) + spacing::wide);
    m_type->setCurrentIndex(m_type->findData(toQString(layer.type())));
    m_type->setVisible(m_type->count() > 1);
    m_typeLabel->setVisible(m_type->count() > 1);
}

void LayerForm::showSettings(const Settings& settings)
{
    // With no keys at all, the form would show every setting.
    std::vector<std::string> keys{"name"};
    QStringList hidden;
    for (const Setting& setting : settings.schema().settings) {
        if (!settings.isInitial(setting.key) || !settings.formula(setting.key).empty())
            m_revealed.insert(setting.key);
        if (m_showsAll || !isRareSetting(setting) || m_revealed.contains(setting.key))
            keys.push_back(setting.key);
        else
            hidden << toQString(setting.label);
    }
    m_more->setText(m_showsAll ? tr("Fewer settings") : tr("More settings"));
    m_more->setIcon(icon(m_showsAll ? "fold" : "unfold", &Colours::mutedText));
    m_more->setToolTip(hidden.join(", "));
    m_more->setVisible(m_showsAll || !hidden.isEmpty());

    const Model& model = m_document->experiment().model;
    m_form->setVariables(variablesOf(model.values));
    m_form->setSettings(settings, keys);
    if (m_form->field("shares"))
        m_form->setSuggestions("shares", possibleOwners(m_document->plan(), m_address, model));
    for (const Setting& setting : settings.schema().settings) {
        if (isLink(setting) && m_form->field(setting.key))
            m_form->setLinkChoices(setting.key, {wordsForNoLink(setting.key, m_address),
                                                 possibleSources(m_document->plan(), m_address, model)});
    }
}

const Problem* LayerForm::problem() const
{
    const std::vector<Problem>& problems = m_document->plan().problems;
    const auto found = std::ranges::find(problems, m_address, &Problem::address);
    return found == problems.end() ? nullptr : &*found;
}

void LayerForm::showProblem()
{
    const Problem* found = problem();
    const std::string key = !found ? "" : m_address.empty() ? "input" : found->setting;
    std::map<std::string, std::string> byField;
    m_problem->clear();
    if (m_form->field(key))
        byField[key] = found->message;
    else if (found)
        m_problem->showMessage(Notice::Kind::Error, toQString(found->message));
    m_form->setProblems(byField);
    m_fix->setVisible(found && found->fix);
    if (found && found->fix)
        m_fix->setText(plainMenuText(toQString(found->fix->label)));
}

void LayerForm::offerNaming(const QString& key)
{
    const auto* line = qobject_cast<QLineEdit*>(m_form->field(key.toStdString()));
    m_named.reset();
    try {
        if (line && !m_address.empty()) {
            m_named = nameSetting(m_document->experiment().model, m_address, key.toStdString(),
                                  line->text().trimmed().toStdString());
            const NamedValue& value = m_named->model.values.back();
            m_nameNumber->setText(tr("Add the Value %1 = %2").arg(toQString(value.name)).arg(value.number));
        }
        m_nameNumber->setVisible(m_named.has_value());
    } catch (const InputError&) {
        m_nameNumber->hide();
    }
}

void LayerForm::showFacts(const std::vector<const PlannedLayer*>& uses)
{
    m_card->setVisible(!uses.empty() && !uses.front()->output.empty());
    if (m_card->isHidden())
        return;
    const PlannedLayer& layer = *uses.front();
    const auto count = [](std::int64_t value) { return toQString(formatCount(value)); };
    QStringList facts{tr("%1 → %2").arg(toQString(formatShape(layer.input)), toQString(formatShape(layer.output)))};
    const std::int64_t own = layer.totals.parameters();
    if (layer.totals.statistics > 0)
        facts
            << tr("%1 parameters, of which %2 are running statistics").arg(count(own), count(layer.totals.statistics));
    else if (own > 0 && layer.arithmetic.empty())
        facts << tr("%1 parameters").arg(count(own));
    if (layer.totals.macs > 0)
        facts << tr("%1 MACs").arg(toQString(formatCompact(layer.totals.macs)));
    if (uses.size() > 1)
        facts << tr("This is the first of %1 copies.").arg(uses.size());
    setOptionalText(m_arithmetic, toQString(layer.arithmetic));
    m_facts->setText(facts.join('\n'));
}

void LayerForm::applySetting(const QString& key)
{
    if (m_address.empty()) {
        applyExperimentSetting(key);
        return;
    }
    const Settings settings = m_form->settings();
    m_actions->apply(tr("Change %1").arg(toQString(settings.schema().find(key.toStdString())->label)),
                     changeSettings(m_document->experiment().model, m_address, settings), fieldName(m_address, key));
}

void LayerForm::applyExperimentSetting(const QString& key)
{
    const Settings& settings = m_form->settings();
    Experiment experiment = m_document->experiment();
    experiment.name = settings.has("name") ? settings.text("name") : "";
    experiment.description = settings.has("description") ? settings.text("description") : "";
    if (const auto* sizes = std::get_if<std::vector<int>>(&settings.value("input")))
        experiment.model.input = *sizes;
    else
        experiment.model.input = {static_cast<int>(settings.integer("input"))};
    m_document->edit(tr("Change %1").arg(toQString(settings.schema().find(key.toStdString())->label)),
                     std::move(experiment), fieldName({}, key));
}

void LayerForm::applyName(const QString& name)
{
    try {
        const EditedModel edited = renameLayer(m_document->experiment().model, m_address, name.trimmed().toStdString());
        const QScopedValueRollback renaming(m_renaming, true);
        m_actions->apply(tr("Rename"), edited, fieldName(m_address, "name"));
        setOptionalText(m_nameProblem, {});
    } catch (const InputError& error) {
        setOptionalText(m_nameProblem, QString::fromUtf8(error.what()));
    }
}

} // namespace strata
