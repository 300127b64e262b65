#pragma once

#include <QWidget>

class QToolButton;

namespace strata {

class PlainLabel;

/// Goes through a list a stretch at a time, and says where it stands: "61–120 of 812".
class Stepper : public QWidget {
    Q_OBJECT

public:
    explicit Stepper(int stride, QWidget* parent = nullptr);

    /// Emits nothing.
    void reset(int count, int first = 0);
    int first() const { return m_first; }
    int end() const { return std::min(m_first + m_stride, m_count); }

signals:
    void moved();

private:
    int m_stride;
    int m_count = 0;
    int m_first = 0;
    PlainLabel* m_text;
    QToolButton* m_back;
    QToolButton* m_on;
};

} // namespace strata
