#include "data/Survey.h"
#include "support/Support.h"

#include <fmt/core.h>

using namespace strata;

class ColumnRolesTest : public QObject {
    Q_OBJECT

    using Roles = std::vector<ColumnRole>;

    test::Scratch m_scratch;
    Data m_data;

    Survey survey() const { return surveyTrainingData(m_data, m_scratch.path()); }

    Roles roles() const
    {
        Roles all;
        for (const TableColumn& column : survey().table)
            all.push_back(column.role);
        return all;
    }

    void choose(std::size_t column, ColumnRole role)
    {
        m_data = withRoles(m_data, withRole(survey().table, column, role));
    }

private slots:
    void init()
    {
        std::string table = "id,patient,day,postcode,colour,weight\n";
        for (int row = 0; row < 90; ++row)
            table += fmt::format("{},p{},{},{},{},{}.5\n", row, row % 3, row / 3, 1000 + row % 4,
                                 row % 2 == 0 ? "red" : "blue", row);
        m_data = {.train = {.paths = {m_scratch.write("t.csv", table)}}};
        m_data.train.options.set("label_column", std::string("weight"));
    }

    void areShownAsTheTableIsRead()
    {
        using enum ColumnRole;
        QVERIFY(roles() == (Roles{Ignore, Group, Number, Number, Category, TargetNumber}));
        QCOMPARE(survey().table[4].cells[1], "blue");
    }

    void aNumberCanBeACategoryOrAClass()
    {
        using enum ColumnRole;
        QCOMPARE(survey().task.input, Shape{5});
        choose(3, Category);
        QCOMPARE(survey().task.input, Shape{9});
        choose(2, TargetClass);
        QVERIFY(roles() == (Roles{Ignore, Group, TargetClass, Category, Category, Number}));
        QCOMPARE(survey().task.output, Shape{30});
        choose(2, TargetNumber);
        QCOMPARE(survey().task.type->traits.loss, "mse");
        choose(1, Ignore);
        QVERIFY(roles() == (Roles{Ignore, Ignore, TargetNumber, Category, Category, Number}));
    }

    void choosingAnotherRoleLeavesGroupingOn()
    {
        using enum ColumnRole;
        m_scratch.write("t.csv", "size,weight\n1,2.5\n2,3.5\n1,4.5\n");
        choose(0, Category);
        m_scratch.write("t.csv", "size,weight,patient\n1,2.5,p1\n2,3.5,p1\n1,4.5,p2\n");
        QVERIFY(roles() == (Roles{Category, TargetNumber, Group}));
    }

    void aTimeMakesASeriesAndBack()
    {
        using enum ColumnRole;
        choose(2, Time);
        QCOMPARE(survey().format, "series");
        QVERIFY(roles() == (Roles{Ignore, Group, Time, Number, Ignore, TargetNumber}));
        choose(2, Number);
        QCOMPARE(survey().format, "table");
        QVERIFY(roles() == (Roles{Ignore, Group, Number, Number, Ignore, TargetNumber}));
    }
};

STRATA_TEST(ColumnRolesTest)
#include "ColumnRolesTest.moc"
