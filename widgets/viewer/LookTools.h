#pragma once

#include <QWidget>

#include <array>
#include <optional>

class QComboBox;
class QDoubleSpinBox;

namespace strata {

class Scene;

/// Chooses a scene's planes, its window and level, and its zoom.
class LookTools : public QWidget {
    Q_OBJECT

public:
    explicit LookTools(Scene* scene, QWidget* parent = nullptr);

    /// One of planesOf() the sample, or none for all of them.
    std::optional<int> plane() const;
    /// Whether the window is in fixed units, and so suits the next sample too.
    bool hasPreset() const;

signals:
    void planeChosen();

private:
    void offerChoices();
    void showWindow();

    Scene* m_scene;
    QComboBox* m_planes;
    QComboBox* m_preset;
    QDoubleSpinBox* m_level;
    QDoubleSpinBox* m_width;
    std::optional<std::array<float, 2>> m_shownWindow;
};

} // namespace strata
