#pragma once

#include <QWidget>

namespace strata {

class TemplateGallery;

/// The template gallery, which takes the place of the pages while a new experiment is chosen.
class StartPage : public QWidget {
    Q_OBJECT

public:
    explicit StartPage(QWidget* parent = nullptr);

    TemplateGallery* gallery() const { return m_gallery; }

signals:
    void cancelled();

private:
    TemplateGallery* m_gallery;
};

} // namespace strata
