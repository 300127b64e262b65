#include "models/ListingBox.h"

#include "common/Controls.h"
#include "common/Theme.h"
#include "core/Text.h"
#include "session/BackgroundTask.h"

#include <QBoxLayout>
#include <QFontDatabase>
#include <QKeyEvent>
#include <QPlainTextEdit>
#include <QPushButton>

namespace strata {

ListingBox::ListingBox(QWidget* parent)
    : QFrame(parent),
      m_reading(new BackgroundTask(this)),
      m_text(new QPlainTextEdit),
      m_notice(new Notice),
      m_compare(new QPushButton(tr("&Compare")))
{
    setProperty("role", "card");
    setFocusProxy(m_text);
    m_text->setAccessibleName(tr("Listing"));
    m_text->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    m_text->setLineWrapMode(QPlainTextEdit::NoWrap);
    m_text->setTabChangesFocus(true);
    m_text->setPlaceholderText(tr("A summary from Keras or torchinfo, or variables from TensorFlow 1 or TensorLayer"));
    m_notice->setObjectName("listingNotice");
    m_compare->setProperty("role", "primary");
    m_compare->setEnabled(false);
    auto* cancel = new QPushButton(tr("Cancel"));

    auto* header = new QHBoxLayout;
    header->addWidget(new PlainLabel(tr("Paste a listing"), PlainLabel::Role::Heading), 1);
    header->addWidget(cancel);
    header->addWidget(m_compare);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(spacing::wide, spacing::normal, spacing::wide, spacing::wide);
    layout->setSpacing(spacing::normal);
    layout->addLayout(header);
    layout->addWidget(m_text, 1);
    layout->addWidget(m_notice);

    connect(m_text, &QPlainTextEdit::textChanged, this, &ListingBox::read);
    connect(m_reading, &BackgroundTask::failed, this,
            [this](const QString& message) { m_notice->showMessage(Notice::Kind::Error, message); });
    connect(cancel, &QPushButton::clicked, this, &ListingBox::cancelled);
    connect(m_compare, &QPushButton::clicked, this, [this] {
        emit accepted(m_listing);
        m_text->clear();
    });
}

void ListingBox::read()
{
    m_compare->setEnabled(false);
    m_reading->cancel();
    const QString text = m_text->toPlainText();
    if (text.trimmed().isEmpty()) {
        m_notice->clear();
        return;
    }
    m_reading->run([text](const std::stop_token&) { return readListing(text.toStdString()); },
                   [this](Listing listing) {
                       m_listing = std::move(listing);
                       m_compare->setEnabled(true);
                       m_notice->showMessage(Notice::Kind::Note,
                                             tr("A %1. Layers with parameters: %2. Values in all: %3.")
                                                 .arg(QString::fromStdString(m_listing.format),
                                                      QString::fromStdString(formatCount(std::ssize(m_listing.layers))),
                                                      QString::fromStdString(formatCount(m_listing.total()))));
                   });
}

void ListingBox::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Escape)
        emit cancelled();
    else
        QFrame::keyPressEvent(event);
}

} // namespace strata
