#pragma once

#include "session/ProgressTask.h"
#include "session/RunSession.h"
#include "suggest/Suggestion.h"

#include <QFrame>

class QComboBox;
class QDoubleSpinBox;
class QLabel;
class QPushButton;

namespace strata {

class Document;
class Notice;
class PlainLabel;

/// Proposes a whole experiment for the document's data, says why, and makes it the document, as one edit.
/// Weights are downloaded only once the user has agreed. Any other edit puts the panel away.
class SuggestionPanel : public QFrame {
    Q_OBJECT

public:
    explicit SuggestionPanel(Document* document, QWidget* parent = nullptr);

    /// Pretrained weights go into `folder`, and `placement` tells which device to measure.
    void setSurroundings(const std::filesystem::path& folder, std::function<Placement()> placement);
    /// The next proposal starts from this model of the gallery.
    void choosePretrained(const PretrainedModel* model);

    void propose();
    /// Whether it is on show, but its experiment is not the document's yet.
    bool isPending() const { return !isHidden() && !m_isApplied; }

signals:
    void pendingChanged();
    void applied();
    void trainRequested();

private:
    void layOut();
    void putAway();
    void showSuggestion(const Suggestion& suggestion);
    void train();
    void adopt(bool trains);
    void apply(const Experiment& experiment, bool trains);
    void showState();

    Document* m_document;
    std::filesystem::path m_folder;
    std::function<Placement()> m_placement;
    std::optional<Suggestion> m_suggestion;
    bool m_isApplied = false;
    bool m_isEditing = false;
    /// Train was pressed before the suggestion came. That is no consent to a download.
    bool m_trainsWhenReady = false;
    /// Until then, a document with layers keeps them.
    bool m_hasChosenModel = false;

    QComboBox* m_model;
    QDoubleSpinBox* m_minutes;
    QLabel* m_reasons;
    Notice* m_problem;
    PlainLabel* m_download;
    QPushButton* m_fetch;
    QPushButton* m_train;
    ProgressTask m_task;
};

} // namespace strata
