-- Why one side ranks above another, as the end of a sentence about the better one.
create or replace function ledger_data.ground(p_better ledger_data.side_rank, p_worse ledger_data.side_rank) returns text
language sql stable as $$
    select case
        when p_better.preference is distinct from p_worse.preference then 'was preferred by a reviewer'
        when p_better.is_to_come <> p_worse.is_to_come then 'has already started'
        when p_better.doubt <> p_worse.doubt then (
            -- As few places as tell the two apart.
            select format('has more evidence (%s against %s)', round(more, places), round(less, places))
            from (select -p_better.doubt::numeric as more, -p_worse.doubt::numeric as less) e, generate_series(2, 9) places
            where round(more, places) <> round(less, places)
            order by places
            limit 1
        )
        when p_better.start_distance is distinct from p_worse.start_distance then 'has as much evidence, and is newer'
        when p_better.unseen_for is distinct from p_worse.unseen_for then 'has as much evidence, and was seen later'
        when p_worse.is_denial then 'is an assertion, in a tie'
        else 'sorts first as text, in a tie'
    end
$$;
