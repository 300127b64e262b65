#include "monitor/MessageText.h"

#include "diagnostics/Diagnosis.h"
#include "session/FieldNames.h"
#include "session/RunText.h"

namespace strata {

QString MessageText::line(const RunMessage& message)
{
    const QString text = withFieldNames(QString::fromStdString(message.text));
    const QString step = RunText::count(message.step);
    return message.step == 0 || text.contains("step " + step) ? text : tr("Step %1: %2").arg(step, text);
}

QString MessageText::pin(const std::string& topic)
{
    if (topic == rateChangedTopic)
        return tr("Rate changed");
    if (topic == resumedTopic)
        return tr("Resumed");
    if (topic == recalibratedTopic)
        return tr("Recalibrated");
    const std::optional<Topic> finding = topicNamed(topic);
    return QString::fromStdString(finding ? std::string(topicTitle(*finding)) : topic);
}

} // namespace strata
