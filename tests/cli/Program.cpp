#include "cli/Program.h"

#include <QJsonDocument>

#include <csignal>

namespace strata::test {

QJsonObject Outcome::json() const
{
    return QJsonDocument::fromJson(QByteArray::fromStdString(output)).object();
}

Program::Program(const Scratch& folder, const QStringList& arguments)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("XDG_DATA_HOME", folder.path().c_str());
    m_process.setProcessEnvironment(environment);
    m_process.setWorkingDirectory(folder.path().c_str());
    m_process.start(STRATA_CLI, arguments);
    m_process.waitForStarted();
}

void Program::sendSignal(int signal)
{
    if (const qint64 id = m_process.processId(); id > 0)
        ::kill(static_cast<pid_t>(id), signal);
}

Outcome Program::wait()
{
    const bool exited = m_process.waitForFinished(120'000) && m_process.exitStatus() == QProcess::NormalExit;
    return {.status = exited ? m_process.exitCode() : -1,
            .output = m_process.readAllStandardOutput().toStdString(),
            .errors = m_process.readAllStandardError().toStdString()};
}

} // namespace strata::test
