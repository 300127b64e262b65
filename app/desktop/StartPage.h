#pragma once

#include <QWidget>

class QPushButton;

namespace strata {

class PretrainedGallery;
class TemplateGallery;

/// Takes the place of the pages while a new experiment is chosen: by its data, a template or a pretrained model.
class StartPage : public QWidget {
    Q_OBJECT

public:
    explicit StartPage(QWidget* parent = nullptr);

    TemplateGallery* templates() const { return m_templates; }
    PretrainedGallery* pretrained() const { return m_pretrained; }
    /// Names the experiment that cancelling leads back to.
    void setOpenTitle(const QString& title);

signals:
    void dataChosen(const QStringList& paths);
    void cancelled();

private:
    QWidget* makeDropZone();

    TemplateGallery* m_templates;
    PretrainedGallery* m_pretrained;
    QPushButton* m_back;
};

} // namespace strata
