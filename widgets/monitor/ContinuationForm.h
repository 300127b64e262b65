#pragma once

#include "monitor/InlineForm.h"
#include "session/Continuation.h"

class QComboBox;

namespace strata {

class Document;
class RunSession;

/// Extends the run on show, or forks it from a checkpoint.
class ContinuationForm : public InlineForm {
    Q_OBJECT

public:
    /// A fork may take the settings of `document`.
    ContinuationForm(Origin::Way way, const Document* document, RunSession* session, QWidget* parent = nullptr);

    void ask();

private:
    void listCheckpoints();
    void suggestLimit();
    bool takesOpenExperiment() const;
    const Experiment& base() const;
    std::int64_t firstStep() const;
    bool liftsEarlyEnd() const;
    Continuation continuation() const;
    Outlook outlook() const override;
    void carryOut() override;

    Origin::Way m_way;
    const Document* m_document;
    RunSession* m_session;
    /// These three are a fork's alone.
    QComboBox* m_checkpoint = nullptr;
    QComboBox* m_settings = nullptr;
    ValueEdit* m_factor = nullptr;
    ValueEdit* m_limit;
    /// "epochs" or "steps"
    std::string m_limitKey;
};

} // namespace strata
