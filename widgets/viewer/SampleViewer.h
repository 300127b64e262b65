#pragma once

#include "data/Dataset.h"
#include "session/ProgressTask.h"
#include "viewer/Scene.h"

#include <QWidget>

class QGridLayout;

namespace strata {

class BrushTools;
class Document;
class LookTools;
class Notice;
class PlainLabel;
class Stepper;

/// Samples to step through. `read` is slow, throws InputError, and may be called on any thread.
struct ViewerSource {
    int count = 0;
    std::function<ViewedSample(int index, const Progress& progress)> read;
    /// The experiment whose data they are, if any.
    std::optional<Experiment> owner;
};

/// A sample of a dataset with its label or its mask.
ViewedSample viewedSample(const Dataset& dataset, std::uint32_t row, const QString& label);

/// Shows pictures and scans as their files have them, with their masks, and lets the user correct those.
/// It reads nothing while it is hidden.
class SampleViewer : public QWidget {
    Q_OBJECT

public:
    /// Corrections go into the document.
    explicit SampleViewer(Document* document, QWidget* parent = nullptr);

    /// While strokes are unsaved, their sample stays on show, and these wait.
    void setSamples(ViewerSource samples, int index);
    bool hasSamples() const { return m_samples.count > 0 || hasUnsavedStrokes(); }
    int index() const;
    bool hasUnsavedStrokes() const { return !m_scene->strokes()->isClean(); }
    Scene* scene() const { return m_scene; }

protected:
    bool event(QEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    void read();
    void display(const std::shared_ptr<ViewedSample>& sample);
    void layOutViews();
    void showCell(std::int64_t cell);
    void followStrokes();
    bool correctsDocument() const;
    void save();
    void saveAsLabel(std::vector<PixelClass> classes);

    Document* m_document;
    ViewerSource m_samples;
    /// That of the sample on show.
    std::optional<Experiment> m_owner;
    /// Whether that is not the one that the stepper stands at.
    bool m_isStale = false;

    Scene* m_scene;
    PlainLabel* m_name;
    PlainLabel* m_facts;
    Stepper* m_stepper;
    LookTools* m_look;
    BrushTools* m_brush;
    Notice* m_notice;
    QGridLayout* m_views;
    ProgressTask m_reading;
};

} // namespace strata
