#pragma once

#include <QFrame>

class QHBoxLayout;
class QProgressBar;

namespace strata {

class PlainLabel;
struct RunData;

/// A run's name and state, and the figures that say how far it is and how well it goes.
class RunHeader : public QFrame {
    Q_OBJECT

public:
    explicit RunHeader(QWidget* parent = nullptr);

    void setName(const QString& name);
    void showRun(const RunData& run);

private:
    struct Figure {
        PlainLabel* caption = nullptr;
        PlainLabel* value = nullptr;
    };

    Figure addFigure(const char* name, const QString& caption, int stretch);
    void showProgress(const RunData& run);
    void showScore(const RunData& run);

    PlainLabel* m_name;
    PlainLabel* m_state;
    PlainLabel* m_facts;
    QProgressBar* m_bar;
    QHBoxLayout* m_figures;
    Figure m_epoch;
    Figure m_step;
    Figure m_speed;
    Figure m_time;
    Figure m_wait;
    Figure m_score;
    Figure m_baseline;
};

} // namespace strata
