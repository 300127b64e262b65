#pragma once

#include <QTextBrowser>

namespace strata {

/// A window with the manual that is installed beside the program.
class Manual : public QTextBrowser {
    Q_OBJECT

public:
    explicit Manual(QWidget* parent);

    /// "README.md", "docs/photos.md"
    void open(const QString& page);
    QVariant loadResource(int type, const QUrl& name) override;
};

} // namespace strata
