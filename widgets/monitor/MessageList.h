#pragma once

#include "runs/store/RunMessage.h"

#include <QFrame>

#include <vector>

class QListWidget;

namespace strata {

/// What a run has said, oldest first.
class MessageList : public QFrame {
    Q_OBJECT

public:
    explicit MessageList(QWidget* parent = nullptr);

    void clear();
    /// Adds those that it does not show yet.
    void catchUp(const std::vector<RunMessage>& messages);

signals:
    void chosen(int message);

private:
    QListWidget* m_list;
};

} // namespace strata
