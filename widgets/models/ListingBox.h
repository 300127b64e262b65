#pragma once

#include "diff/Listing.h"

#include <QFrame>

class QPlainTextEdit;
class QPushButton;

namespace strata {

class BackgroundTask;
class Notice;

/// Takes another framework's listing, and says at once what it reads in it.
class ListingBox : public QFrame {
    Q_OBJECT

public:
    explicit ListingBox(QWidget* parent = nullptr);

signals:
    void accepted(const strata::Listing& listing);
    void cancelled();

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void read();

    BackgroundTask* m_reading;
    Listing m_listing;
    QPlainTextEdit* m_text;
    Notice* m_notice;
    QPushButton* m_compare;
};

} // namespace strata
