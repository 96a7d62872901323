package io.tallystick.cli.data;

import io.tallystick.cli.common.Arguments;
import io.tallystick.cli.common.ClientCommand;
import io.tallystick.cli.common.Exit;
import io.tallystick.cli.common.Text;
import io.tallystick.client.Outcome;
import io.tallystick.client.OutcomeUnknownException;
import io.tallystick.client.Receipts;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Stack;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

@Command(
        name = "commit",
        description = {
            "Run one transaction, on keys of any shards. Exits with 1, and changes nothing, if a compare fails.",
            "Each option may be repeated. Compares see the state before any write, and writes are made in the order given."
        })
public final class CommitCommand extends ClientCommand {
    /** An option with its key, and its value if it takes one. */
    private record Clause(String option, List<String> words) {
        byte[] word(int index) {
            return Arguments.bytes(words.get(index));
        }
    }

    // These fields only declare the options. InOrder gathers their values.

    @Option(
            names = "--if-value",
            arity = "2",
            paramLabel = "KEY VALUE",
            hideParamSyntax = true,
            parameterConsumer = InOrder.class,
            description = "Only if the key has this value.")
    List<String> ifValue = List.of();

    @Option(
            names = "--if-absent",
            arity = "1",
            paramLabel = "KEY",
            parameterConsumer = InOrder.class,
            description = "Only if the key does not exist.")
    List<String> ifAbsent = List.of();

    @Option(
            names = "--if-present",
            arity = "1",
            paramLabel = "KEY",
            parameterConsumer = InOrder.class,
            description = "Only if the key exists.")
    List<String> ifPresent = List.of();

    @Option(
            names = "--put",
            arity = "2",
            paramLabel = "KEY VALUE",
            hideParamSyntax = true,
            parameterConsumer = InOrder.class,
            description = "Set the key's value.")
    List<String> put = List.of();

    @Option(
            names = "--delete",
            arity = "1",
            paramLabel = "KEY",
            parameterConsumer = InOrder.class,
            description = "Remove the key, if it exists.")
    List<String> delete = List.of();

    @Mixin
    ReceiptFile receipt = new ReceiptFile();

    private final List<Clause> clauses = new ArrayList<>();

    /** Keeps the order of the options, and takes a word that starts with a dash, such as a negative balance, for a value. */
    static final class InOrder implements IParameterConsumer {
        @Override
        @SuppressWarnings("JdkObsolete") // Picocli's interface has a Stack.
        public void consumeParameters(Stack<String> arguments, ArgSpec argument, CommandSpec command) {
            String option = ((OptionSpec) argument).longestName();
            var words = new ArrayList<String>();
            while (words.size() < argument.arity().min()) {
                boolean escaped = !arguments.isEmpty() && arguments.peek().equals("--");
                if (escaped) {
                    arguments.pop();
                }
                // A forgotten value must not turn the next option into data.
                if (arguments.isEmpty()
                        || (!escaped
                                && command.optionsMap()
                                        .containsKey(arguments.peek().split("=", 2)[0]))) {
                    throw new ParameterException(
                            command.commandLine(),
                            option + " must be followed by " + argument.paramLabel()
                                    + "; put -- before a word that is also an option");
                }
                words.add(arguments.pop());
            }
            ((CommitCommand) command.userObject()).clauses.add(new Clause(option, words));
        }
    }

    @Override
    protected int run(Tallystick client) {
        if (clauses.isEmpty()) {
            throw new IllegalArgumentException("there is nothing to commit; give --put, --delete or a compare");
        }
        var transaction = new Transaction();
        for (Clause clause : clauses) {
            switch (clause.option) {
                case "--if-value" -> transaction.ifValue(clause.word(0), clause.word(1));
                case "--if-absent" -> transaction.ifAbsent(clause.word(0));
                case "--if-present" -> transaction.ifPresent(clause.word(0));
                case "--put" -> transaction.put(clause.word(0), clause.word(1));
                default -> transaction.delete(clause.word(0));
            }
        }
        Outcome outcome = commit(client, transaction);
        List<Clause> compares = clauses.stream()
                .filter(clause -> clause.option.startsWith("--if-"))
                .toList();
        outcome.failedCompare()
                .ifPresent(index -> tell("nothing was changed, because " + compares.get(index).option
                        + " does not hold: " + Text.escape(compares.get(index).word(0))));
        return outcome.succeeded() ? Exit.DONE : Exit.NEGATIVE;
    }

    private Outcome commit(Tallystick client, Transaction transaction) {
        try {
            if (!receipt.isWanted()) {
                return whenFinal(client, client.commit(transaction));
            }
            Receipts.Commit commit = client.receipts().commit(transaction);
            commit.receipt().ifPresent(signed -> receipt.save(signed, this::tell));
            return commit.outcome();
        } catch (OutcomeUnknownException e) {
            e.transactionId()
                    .ifPresent(id -> tell(
                            "for ten minutes, this says whether it committed, given the same --home or --config: tally outcome "
                                    + id));
            throw e;
        }
    }
}
