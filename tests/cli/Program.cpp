#include "cli/Program.h"

#include <QJsonDocument>

#include <csignal>

namespace strata::test {

QJsonObject Outcome::json() const
{
    return QJsonDocument::fromJson(QByteArray::fromStdString(output)).object();
}

Program::Program(const Scratch& folder, const QStringList& arguments, const QStringList& launcher)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("XDG_DATA_HOME", folder.path().c_str());
    m_process.setProcessEnvironment(environment);
    m_process.setWorkingDirectory(folder.path().c_str());
    const QStringList command = launcher + QStringList{STRATA_CLI} + arguments;
    m_process.start(command.front(), command.mid(1));
    m_process.waitForStarted();
}

QStringList mpirun(int processes)
{
    if (processes == 1)
        return {};
    QString command = "mpirun -n %1 --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,tcp "
                      "--mca btl_tcp_if_include lo --mca odls_base_sigkill_timeout 0";
    QProcess version;
    version.start("mpirun", {"--version"});
    version.waitForFinished();
    if (version.readAll().contains(") 4.")) // Version 5 refuses the loopback for its own messages.
        command += " --mca oob_tcp_if_include lo";
    return command.arg(processes).split(' ');
}

void Program::sendSignal(int signal)
{
    if (const qint64 id = m_process.processId(); id > 0)
        ::kill(static_cast<pid_t>(id), signal);
}

Outcome Program::wait()
{
    m_process.waitForFinished(120'000);
    const bool exited = m_process.state() == QProcess::NotRunning && m_process.error() != QProcess::FailedToStart &&
                        m_process.exitStatus() == QProcess::NormalExit;
    return {.status = exited ? m_process.exitCode() : -1,
            .output = m_process.readAllStandardOutput().toStdString(),
            .errors = m_process.readAllStandardError().toStdString()};
}

} // namespace strata::test
