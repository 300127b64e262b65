#include "common/ValueEdit.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "common/LinkEdit.h"
#include "common/UnsetWords.h"
#include "core/Error.h"

#include <QAbstractItemView>
#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QCompleter>
#include <QFileDialog>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMenu>
#include <QMimeData>
#include <QStringListModel>
#include <QToolButton>

namespace strata {

namespace {

QString textOf(const Value& value)
{
    return QString::fromStdString(formatValue(value));
}

QComboBox* newComboBox(const std::vector<std::string>& choices)
{
    auto* box = new QComboBox;
    for (const std::string& choice : choices)
        box->addItem(QString::fromStdString(choice), QString::fromStdString(choice));
    box->setFocusPolicy(Qt::StrongFocus);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(4);
    return box;
}

class FlagEdit : public ValueEdit {
public:
    FlagEdit(const Setting& setting, QWidget* parent) : ValueEdit(setting, parent)
    {
        add(m_box);
        m_box->setMinimumHeight(22);
        connect(m_box, &QCheckBox::clicked, this, [this](bool checked) { accept(checked); });
    }

private:
    void display() override { m_box->setChecked(value() == Value(true)); }

    QCheckBox* m_box = new QCheckBox;
};

class ChoiceEdit : public ValueEdit {
public:
    ChoiceEdit(const Setting& setting, QWidget* parent)
        : ValueEdit(setting, parent), m_box(newComboBox(setting.choices))
    {
        if (setting.initial == Value())
            m_box->insertItem(0, unsetWords(setting), QString());
        add(m_box);
        connect(m_box, &QComboBox::activated, this, [this] { acceptText(m_box->currentData().toString()); });
    }

private:
    void display() override { m_box->setCurrentIndex(std::max(0, m_box->findData(textOf(value())))); }

    QComboBox* m_box;
};

class InitializerEdit : public ValueEdit {
public:
    InitializerEdit(const Setting& setting, QWidget* parent)
        : ValueEdit(setting, parent), m_box(newComboBox(setting.choices))
    {
        m_box->addItem("truncated_normal");
        m_deviation->setAccessibleName(tr("Standard deviation"));
        m_deviation->setToolTip(tr("Standard deviation"));
        m_deviation->setMaximumWidth(52);
        add(m_box);
        add(m_deviation, 0);
        connect(m_box, &QComboBox::activated, this, [this] {
            const QString choice = m_box->currentData().toString();
            if (!choice.isEmpty() || !std::holds_alternative<TruncatedNormal>(value()))
                accept(choice.isEmpty() ? Value(TruncatedNormal{}) : Value(choice.toStdString()));
            display();
        });
        connect(m_deviation, &QLineEdit::textEdited, this, [this](const QString& text) {
            // Text that is no number goes in as 0, so that the message is about the range and not about JSON.
            const QString deviation = QString::number(text.toDouble(), 'g', 17);
            acceptText(QString(R"({"type": "truncated_normal", "stddev": %1})").arg(deviation));
        });
    }

private:
    void display() override
    {
        const auto* normal = std::get_if<TruncatedNormal>(&value());
        m_box->setCurrentIndex(normal ? m_box->count() - 1 : m_box->findData(textOf(value())));
        m_deviation->setVisible(normal != nullptr);
        m_deviation->setText(normal ? textOf(normal->stddev) : QString());
    }

    QComboBox* m_box;
    QLineEdit* m_deviation = new QLineEdit;
};

class PaddingEdit : public ValueEdit {
public:
    PaddingEdit(const Setting& setting, QWidget* parent) : ValueEdit(setting, parent)
    {
        m_box->setEditable(true);
        m_box->setInsertPolicy(QComboBox::NoInsert);
        add(m_box);
        connect(m_box->lineEdit(), &QLineEdit::textEdited, this, &PaddingEdit::acceptText);
        connect(m_box, &QComboBox::textActivated, this, &PaddingEdit::acceptText);
    }

private:
    void display() override
    {
        m_box->setCurrentIndex(m_box->findText(lineText()));
        m_box->setEditText(lineText());
    }

    QComboBox* m_box = newComboBox({"same", "valid"});
};

class TextEdit : public ValueEdit {
public:
    TextEdit(const Setting& setting, QWidget* parent) : ValueEdit(setting, parent)
    {
        if (!setting.required)
            m_line->setPlaceholderText(setting.initial == Value() ? unsetWords(setting) : textOf(setting.initial));
        m_line->setMaxLength(std::numeric_limits<int>::max());
        add(m_line);
        connect(m_line, &QLineEdit::textEdited, this, &TextEdit::acceptText);
    }

    void setSuggestions(const QStringList& suggestions) override
    {
        if (!m_line->completer()) {
            auto* completer = new QCompleter(new QStringListModel(this), this);
            completer->setFilterMode(Qt::MatchContains);
            m_line->setCompleter(completer);
            connect(completer, qOverload<const QString&>(&QCompleter::activated), this, &TextEdit::acceptText);
            // A list with nothing more to offer would only swallow the next click.
            const auto closeIfDone = [this, completer] {
                if (completer->completionCount() == 1 && completer->currentCompletion() == m_line->text())
                    completer->popup()->hide();
            };
            connect(m_line, &QLineEdit::textEdited, completer, closeIfDone, Qt::QueuedConnection);
        }
        auto* offered = static_cast<QStringListModel*>(m_line->completer()->model());
        if (offered->stringList() != suggestions)
            offered->setStringList(suggestions);
    }

protected:
    void display() override
    {
        m_line->setText(lineText());
        // A path is best told by its end.
        if (!m_line->hasFocus() && setting().kind != SettingKind::Path)
            m_line->setCursorPosition(0);
    }

private:
    QLineEdit* m_line = new QLineEdit;
};

class PathEdit : public TextEdit {
public:
    PathEdit(const Setting& setting, QWidget* parent) : TextEdit(setting, parent)
    {
        auto* menu = new QMenu(this);
        menu->addAction(tr("File…"), this, [this] { choose(QFileDialog::getOpenFileName(this, {}, start())); });
        menu->addAction(tr("Folder…"), this, [this] { choose(QFileDialog::getExistingDirectory(this, {}, start())); });
        auto* button = new QToolButton;
        button->setIcon(icon("folder"));
        button->setAccessibleName(tr("Browse"));
        button->setToolTip(tr("Browse"));
        button->setMenu(menu);
        button->setPopupMode(QToolButton::InstantPopup);
        add(button, 0);
        control()->setAcceptDrops(false);
        setAcceptDrops(true);
    }

protected:
    void dragEnterEvent(QDragEnterEvent* event) override
    {
        const QList<QUrl> urls = event->mimeData()->urls();
        event->setAccepted(urls.size() == 1 && urls.first().isLocalFile());
    }

    void dropEvent(QDropEvent* event) override { choose(event->mimeData()->urls().first().toLocalFile()); }

private:
    QString start() const { return QString::fromStdString(folder().string()); }

    void choose(const QString& path)
    {
        if (path.isEmpty())
            return;
        const QString relative = QDir(start()).relativeFilePath(path);
        accept((folder().empty() || relative.startsWith("../") ? path : relative).toStdString());
        display();
    }
};

} // namespace

ValueEdit* ValueEdit::create(const Setting& setting, QWidget* parent)
{
    switch (setting.kind) {
    case SettingKind::Flag: return new FlagEdit(setting, parent);
    case SettingKind::Choice: return new ChoiceEdit(setting, parent);
    case SettingKind::Initializer: return new InitializerEdit(setting, parent);
    case SettingKind::Padding: return new PaddingEdit(setting, parent);
    case SettingKind::Path: return new PathEdit(setting, parent);
    case SettingKind::Link:
    case SettingKind::Links: return new LinkEdit(setting, parent);
    default: return new TextEdit(setting, parent);
    }
}

ValueEdit::ValueEdit(const Setting& setting, QWidget* parent) : QWidget(parent), m_setting(&setting)
{
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(spacing::tight);
}

void ValueEdit::add(QWidget* widget, int stretch)
{
    static_cast<QHBoxLayout*>(layout())->addWidget(widget, stretch);
    widget->installEventFilter(this);
    if (m_control)
        return;
    m_control = widget;
    widget->setObjectName(QString::fromStdString(m_setting->key));
    widget->setAccessibleName(QString::fromStdString(m_setting->label));
    widget->setAccessibleDescription(QString::fromStdString(m_setting->help));
}

void ValueEdit::setValue(const Value& value, const std::string& formula)
{
    WorkedValue worked{value, formula};
    if (m_displayed && worked == m_worked && isBeingEdited())
        return;
    m_worked = std::move(worked);
    m_displayed = true;
    showResult();
    revert();
}

void ValueEdit::accept(Value value, std::string formula)
{
    setError({});
    if (value == Value())
        value = m_setting->initial;
    WorkedValue worked{std::move(value), std::move(formula)};
    if (worked == m_worked)
        return;
    m_worked = std::move(worked);
    showResult();
    emit valueEdited();
}

void ValueEdit::acceptText(const QString& text)
{
    WorkedValue parsed;
    try {
        parsed = m_variables ? parseWorkedValue(*m_setting, text.toStdString(), *m_variables)
                             : WorkedValue{parseValue(*m_setting, text.toStdString())};
    } catch (const InputError& error) {
        setError(QString::fromStdString(error.what()));
        return;
    }
    if (parsed.value == Value() && m_setting->required)
        setError(tr("This needs a value."));
    else
        accept(std::move(parsed.value), std::move(parsed.formula));
}

void ValueEdit::revert()
{
    display();
    setError({});
}

QString ValueEdit::lineText() const
{
    return m_worked.formula.empty() ? textOf(value()) : QString::fromStdString(m_worked.formula);
}

void ValueEdit::showResult()
{
    if (!m_result && !m_worked.formula.empty()) {
        m_result = new PlainLabel({}, PlainLabel::Role::Muted);
        m_result->setObjectName(m_control->objectName() + "Result");
        m_result->setMaximumWidth(72);
        add(m_result, 0);
    }
    if (!m_result)
        return;
    const auto* number = std::get_if<double>(&value());
    const QString result = "= " + (number ? QString::number(*number, 'g', 4) : textOf(value()));
    m_result->setText(fontMetrics().elidedText(result, Qt::ElideRight, m_result->maximumWidth()));
    m_result->setToolTip(plainToolTip(lineText() + " = " + textOf(value())));
    m_result->setVisible(!m_worked.formula.empty());
}

void ValueEdit::setError(const QString& error)
{
    if (std::exchange(m_error, error) != error)
        emit errorChanged();
}

bool ValueEdit::isBeingEdited() const
{
    // Unlike hasFocus(), this holds while a completer's list or another window is in front.
    return isAncestorOf(window()->focusWidget());
}

bool ValueEdit::step(int by)
{
    const auto* number = std::get_if<std::int64_t>(&value());
    if (!number || !m_worked.formula.empty() || !qobject_cast<QLineEdit*>(control()))
        return false;
    const double next = static_cast<double>(*number) + by;
    if (m_setting->range.contains(next) && std::abs(next) < std::numeric_limits<int>::max()) {
        accept(*number + by);
        display();
    }
    return true;
}

bool ValueEdit::eventFilter(QObject* watched, QEvent* event)
{
    // Scrolling past a list must not change it.
    if (event->type() == QEvent::Wheel && !isBeingEdited()) {
        event->ignore();
        return true;
    }
    if (event->type() != QEvent::ShortcutOverride && event->type() != QEvent::KeyPress)
        return QWidget::eventFilter(watched, event);

    const auto* key = static_cast<QKeyEvent*>(event);
    // A valid text is already in the document, so Undo belongs to the document and not to the line.
    if (event->type() == QEvent::ShortcutOverride)
        return m_error.isEmpty() && (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo));
    if (key->key() == Qt::Key_Escape && !m_error.isEmpty()) {
        revert();
        return true;
    }
    return (key->key() == Qt::Key_Up && step(1)) || (key->key() == Qt::Key_Down && step(-1));
}

} // namespace strata
