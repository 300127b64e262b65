#pragma once

#include <QWidget>

class QComboBox;
class QPushButton;

namespace strata {

class Scene;

/// The brush and the eraser of a scene, and the opacity of its masks. It hides itself for a sample without any.
class BrushTools : public QWidget {
    Q_OBJECT

public:
    /// Its keys work while `viewer` holds the focus.
    BrushTools(Scene* scene, QWidget* viewer);

    /// Whether saving corrects the data, and does not ask for a file.
    void setSavesLabels(bool saves);

signals:
    void saveRequested();

private:
    void offerClasses();
    void followScene();

    Scene* m_scene;
    QAction* m_brush;
    QAction* m_eraser;
    QComboBox* m_class;
    QPushButton* m_discard;
    QPushButton* m_save;
    bool m_savesLabels = false;
};

} // namespace strata
