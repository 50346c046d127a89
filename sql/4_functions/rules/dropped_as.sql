-- Why a side with live claims takes no part in the contest, or null.
create or replace function ledger_data.dropped_as(
    k ledger_data.known_claim, p_support float8, p_is_reviewed boolean, p_score float8
) returns text
language sql immutable as $$
    select case
        when p_support < k.accept_at and not p_is_reviewed then 'unsupported'
        when p_score < k.min_score and not k.is_denial then 'faded'
    end
$$;
