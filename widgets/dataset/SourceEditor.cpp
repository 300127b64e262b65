#include "dataset/SourceEditor.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "common/SettingsForm.h"
#include "data/sources/SourceFormats.h"
#include "settings/SettingKinds.h"

#include <QBoxLayout>
#include <QToolButton>

#include <algorithm>

namespace strata {

namespace {

const Schema& pathSchema()
{
    static const Schema schema{
        .settings = {
            setting::make(SettingKind::Path, "path", SourceEditor::tr("Folder or file").toStdString(), {}, {},
                          SourceEditor::tr("Its format is found from its content.").toStdString()),
            setting::make(SettingKind::Texts, "paths", SourceEditor::tr("Files").toStdString(), {}, {},
                          SourceEditor::tr("Read one after the other. Part them with commas.").toStdString())}};
    return schema;
}

/// Those of its format, and any other that is set, so that nothing acts unseen.
std::vector<std::string> optionKeys(const Source& source, const std::string& detected)
{
    const Settings& options = source.options;
    // Of the formats that cannot be read without help, a manifest is by far the likeliest.
    const std::string guess = detected.empty() || detected == "synthetic" ? "manifest" : detected;
    std::vector<std::string> keys = data::sourceKeys(options.isInitial("format") ? guess : options.text("format"));
    keys.insert(keys.begin(), "format");
    if (source.paths.empty())
        keys = data::sourceKeys("synthetic");
    for (const Setting& setting : options.schema().settings) {
        if (!options.isInitial(setting.key) && std::ranges::find(keys, setting.key) == keys.end())
            keys.push_back(setting.key);
    }
    // In one order, whichever of them are set, so that no field moves while it is edited.
    const std::vector<Setting>& all = options.schema().settings;
    std::ranges::sort(keys, {}, [&](const std::string& key) { return std::ranges::find(all, key, &Setting::key); });
    return keys;
}

} // namespace

SourceEditor::SourceEditor(const QString& title, QWidget* parent)
    : QWidget(parent),
      m_note(new PlainLabel({}, PlainLabel::Role::Muted)),
      m_toggle(new QToolButton),
      m_path(new SettingsForm),
      m_options(new SettingsForm)
{
    m_toggle->setText(tr("Options"));
    m_toggle->setAccessibleName(tr("Options of: %1").arg(title));
    m_toggle->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    m_toggle->setIconSize({12, 12});
    m_toggle->setCheckable(true);
    auto* head = new QHBoxLayout;
    head->addWidget(new PlainLabel(title, PlainLabel::Role::Heading));
    head->addWidget(m_note, 1);
    head->setSpacing(spacing::normal);
    head->addWidget(m_toggle);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(spacing::tight);
    layout->addLayout(head);
    layout->addWidget(m_path);
    layout->addWidget(m_options);

    connect(m_toggle, &QToolButton::toggled, this, &SourceEditor::showOptions);
    connect(m_path, &SettingsForm::edited, this, [this](const QString& key) {
        const Settings& typed = m_path->settings();
        Source source{.paths = typed.has("path") ? std::vector{typed.text("path")} : typed.texts("paths")};
        if (!m_source.isSynthetic() && source.isGiven())
            source.options = m_source.options;
        emit edited(source, key);
    });
    connect(m_options, &SettingsForm::edited, this, [this](const QString& key) {
        const Source source{.paths = m_source.paths, .options = m_options->settings()};
        emit edited(source.isGiven() ? source : Source(), key);
    });
    showOptions();
}

void SourceEditor::setSource(const Source& source, const std::string& detected, const std::filesystem::path& folder)
{
    m_source = source;
    const char* key = source.paths.size() > 1 ? "paths" : "path";
    Settings paths(pathSchema());
    if (!source.paths.empty())
        paths.set(key, source.paths.size() > 1 ? Value(source.paths) : Value(source.paths.front()));
    m_path->setFolder(folder);
    m_path->setSettings(paths, {key});
    m_options->setFolder(folder);
    m_options->setSettings(source.options, optionKeys(source, detected));
    if (source.isSynthetic())
        m_toggle->setChecked(true);
}

void SourceEditor::setNote(const QString& note)
{
    m_note->setText(note);
}

void SourceEditor::showOptions()
{
    m_toggle->setIcon(icon(m_toggle->isChecked() ? "chevron-down" : "chevron-right", &Colours::mutedText));
    m_options->setVisible(m_toggle->isChecked());
}

} // namespace strata
