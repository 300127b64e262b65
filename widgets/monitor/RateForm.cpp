#include "monitor/RateForm.h"

#include "common/ValueEdit.h"
#include "runs/store/Orders.h"
#include "session/RunSession.h"
#include "settings/SettingKinds.h"

namespace strata {

RateForm::RateForm(RunSession* session, QWidget* parent)
    : InlineForm("rateForm", tr("Change"), parent), m_session(session)
{
    static const Setting rate = setting::required(setting::number(
        "newRate", tr("Learning rate").toStdString(), 0.001, setting::positive, tr("Of the next step").toStdString()));
    m_rate = addValue(rate);
}

void RateForm::ask()
{
    if (const MetricPoint* used = m_session->shown()->latest("learning_rate"); used != nullptr && used->value > 0)
        m_rate->setValue(QString::number(used->value, 'g', 3).toDouble());
    else
        m_rate->setValue(m_rate->setting().initial);
    open();
}

InlineForm::Outlook RateForm::outlook() const
{
    return {tr("The next step takes this rate, and the schedule goes on from there in proportion.")};
}

void RateForm::carryOut()
{
    m_session->steer({.kind = Order::Kind::SetRate, .rate = std::get<double>(m_rate->value())});
}

} // namespace strata
