#include "editor/ValueList.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "common/SettingsForm.h"
#include "core/Error.h"
#include "experiment/InitPaths.h"
#include "graph/NamedValues.h"
#include "session/Document.h"

#include <QGridLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QToolButton>

namespace strata {

ValueList::ValueList(Document* document, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_grid(new QGridLayout),
      m_refusal(new PlainLabel({}, PlainLabel::Role::Error)),
      m_add(new QPushButton(icon("add"), tr("Add a Value")))
{
    auto* help = new PlainLabel(tr("One number can set several layers, in formulas such as 2 * width."),
                                PlainLabel::Role::Muted);
    for (PlainLabel* label : {help, m_refusal}) {
        label->setWordWrap(true);
        label->setMinimumWidth(1);
    }
    m_refusal->setObjectName("valueRefusal");
    m_add->setObjectName("addValue");
    m_add->setProperty("role", "compact");
    m_grid->setHorizontalSpacing(spacing::normal);
    m_grid->setVerticalSpacing(spacing::tight);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, spacing::tight, 0, spacing::normal);
    layout->setSpacing(spacing::tight);
    layout->addWidget(new PlainLabel(tr("Named values"), PlainLabel::Role::Heading));
    layout->addWidget(help);
    layout->addLayout(m_grid);
    layout->addWidget(m_refusal);
    layout->addWidget(m_add, 0, Qt::AlignLeft);
    connect(m_add, &QPushButton::clicked, this, &ValueList::add);
}

const Model& ValueList::model() const
{
    return m_document->experiment().model;
}

void ValueList::refresh()
{
    const NamedValues& values = model().values;
    std::map<std::string, int> uses = countValueUses(model().layers);
    while (m_rows.size() < values.size())
        addRow();
    for (std::size_t index = 0; index < m_rows.size(); ++index) {
        const Row& row = m_rows[index];
        for (QWidget* part : std::initializer_list<QWidget*>{row.name, row.number, row.remove})
            part->setVisible(index < values.size());
        if (index >= values.size())
            continue;
        const QString name = QString::fromStdString(values[index].name);
        if (row.name != m_typedIn) {
            row.name->setText(name);
            row.name->setCursorPosition(0);
        }
        if (row.number != m_typedIn)
            row.number->setText(QString::fromStdString(formatValue(values[index].number)));
        const int count = uses[values[index].name];
        row.name->setToolTip(count == 0 ? tr("No layer uses it yet.") : tr("Settings that use it: %1").arg(count));
        row.number->setAccessibleName(name);
        row.remove->setAccessibleName(tr("Remove %1").arg(name));
    }
    showRefusal({}, nullptr);
}

void ValueList::addRow()
{
    const int index = static_cast<int>(m_rows.size());
    const Row row{new QLineEdit, new QLineEdit, new QToolButton};
    row.name->setObjectName(QString("valueName%1").arg(index));
    row.name->setAccessibleName(tr("Name of the value"));
    row.name->setFixedWidth(SettingsForm::labelWidth);
    row.number->setObjectName(QString("valueNumber%1").arg(index));
    row.remove->setObjectName(QString("removeValue%1").arg(index));
    row.remove->setIcon(icon("close", &Colours::mutedText));
    row.remove->setToolTip(tr("Remove it. The layers keep their numbers."));

    // New widgets come last in the window's tab order, so each is moved to its place before the button.
    int column = 0;
    for (QWidget* part : std::initializer_list<QWidget*>{row.name, row.number, row.remove}) {
        m_grid->addWidget(part, index, column++);
        part->installEventFilter(this);
        setTabOrder(m_add, part);
        setTabOrder(part, m_add);
    }
    m_rows.push_back(row);

    connect(row.name, &QLineEdit::textEdited, this, [this, index](const QString& text) {
        const std::string name = text.trimmed().toStdString();
        apply(tr("Rename Value"), [&] { return renameValue(model(), index, name); }, m_rows[index].name);
    });
    connect(row.number, &QLineEdit::textEdited, this, [this, index] { applyNumber(index); });
    connect(row.remove, &QToolButton::clicked, this,
            [this, index] { apply(tr("Remove Value"), [&] { return removeValue(model(), index); }); });
}

void ValueList::add()
{
    apply(tr("Add Value"), [this] { return addValue(model()); });
    QLineEdit* name = m_rows.at(model().values.size() - 1).name;
    name->setFocus();
    name->selectAll();
}

void ValueList::applyNumber(int index)
{
    QLineEdit* field = m_rows[index].number;
    const auto edit = [&] {
        const Value number = parseValue({.kind = SettingKind::Number}, field->text().toStdString());
        if (number == Value())
            throw InputError("{}", tr("This needs a number.").toStdString());
        return changeValue(model(), index, std::get<double>(number));
    };
    apply(tr("Change %1").arg(QString::fromStdString(model().values[index].name)), edit, field);
}

void ValueList::apply(const QString& description, const std::function<EditedModel()>& edit, QLineEdit* field)
{
    try {
        const QScopedValueRollback typing(m_typedIn, field);
        m_document->edit(description, withEdit(m_document->experiment(), edit()), field ? field->objectName() : "");
        refresh();
    } catch (const InputError& error) {
        showRefusal(QString::fromUtf8(error.what()), field);
    }
}

void ValueList::showRefusal(const QString& cause, QLineEdit* field)
{
    if (QLineEdit* before = std::exchange(m_refused, field))
        setStyleProperty(before, "problem", false);
    if (field)
        setStyleProperty(field, "problem", true);
    m_refusal->setText(cause);
    m_refusal->setVisible(!cause.isEmpty());
}

bool ValueList::eventFilter(QObject* watched, QEvent* event)
{
    if (event->type() != QEvent::ShortcutOverride)
        return QWidget::eventFilter(watched, event);
    // A valid text is already in the document, so Undo belongs to the document and not to the line.
    const auto* key = static_cast<QKeyEvent*>(event);
    return watched != m_refused && (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo));
}

} // namespace strata
