#pragma once

#include "support/Support.h"

#include <QJsonObject>
#include <QProcess>

namespace strata::test {

struct Outcome {
    /// -1 if it crashed or hung.
    int status = -1;
    std::string output;
    std::string errors;

    QJsonObject json() const;
};

/// The real strata-cli, started in a scratch folder that is also its XDG_DATA_HOME.
class Program {
public:
    /// `launcher` is a command that starts it, such as mpirun().
    Program(const Scratch& folder, const QStringList& arguments, const QStringList& launcher = {});

    qint64 processId() const { return m_process.processId(); }
    bool isRunning() { return !m_process.waitForFinished(0) && m_process.state() != QProcess::NotRunning; }
    void sendSignal(int signal);
    Outcome wait();

private:
    QProcess m_process;
};

/// Starts so many processes that talk over the loopback interface. Empty for one.
QStringList mpirun(int processes);

inline Outcome runCli(const Scratch& folder, const QStringList& arguments)
{
    return Program(folder, arguments).wait();
}

} // namespace strata::test

#define VERIFY_STATUS(outcome, expected)                                                                               \
    do {                                                                                                               \
        const strata::test::Outcome& ended = (outcome);                                                                \
        QVERIFY2(ended.status == (expected), (std::to_string(ended.status) + ": " + ended.errors).c_str());            \
    } while (false)
