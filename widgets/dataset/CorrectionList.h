#pragma once

#include <QWidget>

class QStandardItemModel;
class QTreeView;

namespace strata {

class Document;

/// All of the document's corrections, each of which can be taken back.
class CorrectionList : public QWidget {
    Q_OBJECT

public:
    explicit CorrectionList(Document* document, QWidget* parent = nullptr);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void list();
    void takeBack();

    Document* m_document;
    QStandardItemModel* m_rows;
    QTreeView* m_table;
};

} // namespace strata
