#pragma once

#include <QTreeView>

namespace strata {

struct OpenData;

/// How many samples each split has, in all and of each class, with a bar for each count.
class ClassTable : public QTreeView {
    Q_OBJECT

public:
    explicit ClassTable(QWidget* parent = nullptr);

    void setCounts(const OpenData& opened);

private:
    class Counts;

    Counts* m_counts;
};

} // namespace strata
