#pragma once

#include <QFrame>

class QPushButton;

namespace strata {

class PlainLabel;
struct RunMessage;

/// One finding in full: what is wrong, the evidence, the advice, and a button where one click can follow it.
class FindingCard : public QFrame {
    Q_OBJECT

public:
    explicit FindingCard(QWidget* parent = nullptr);

    /// `remedy` may be null.
    void showFinding(const RunMessage& finding, QAction* remedy);
    /// Of the finding on show. Empty while it is hidden.
    std::string topic() const { return isHidden() ? std::string() : m_topic; }

private:
    void followRemedy();

    PlainLabel* m_text;
    PlainLabel* m_evidence;
    PlainLabel* m_advice;
    QPushButton* m_button;
    QAction* m_remedy = nullptr;
    std::string m_topic;
};

} // namespace strata
