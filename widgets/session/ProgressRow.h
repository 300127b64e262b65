#pragma once

#include <QWidget>

class QProgressBar;

namespace strata {

class ProgressTask;
class PlainLabel;

/// What is being done, how far it is, and a button that cancels it.
class ProgressRow : public QWidget {
    Q_OBJECT

public:
    /// Starts hidden.
    explicit ProgressRow(QWidget* parent = nullptr);

    /// From now on it is shown while the task runs, and its button cancels the task.
    void follow(ProgressTask* task);
    /// A negative `share` is not known.
    void setProgress(const QString& text, double share);

signals:
    void cancelled();

private:
    PlainLabel* m_text;
    QProgressBar* m_bar;
};

} // namespace strata
