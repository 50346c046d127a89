-- One row: do a row's runs already tell of a new publication of its table, which lists it or not? If so it needs no
-- decision, since `renewed_decision` finds any new dates. A null p_runs is one run through all the publications.
create or replace function ledger_data.fits_runs(
    p_runs jsonb, p_valid_from timestamptz, p_published_at timestamptz, p_is_stated boolean, p_is_listed boolean
) returns table (fits boolean)
language sql stable as $$
    select case when p_runs is null then p_is_listed else coalesce((
        -- Inside a run. If that has ended, its last dates must stay as they are.
        select p_is_listed and (
            run.outdated_at is null or p_published_at < run.first_at
            or p_published_at < case when p_is_stated then run.stated_renewed_at else run.renewed_at end
        ) is true
        from jsonb_to_recordset(p_runs) run (
            first_at timestamptz, is_oldest boolean, renewed_at timestamptz, stated_renewed_at timestamptz, outdated_at timestamptz
        )
        where (run.is_oldest or run.first_at <= p_published_at) and (p_published_at < run.outdated_at) is not false
        limit 1
    ),
        -- Outside them all. The first must not reach back to a time when the table lacked the row.
        not p_is_listed and (
            p_valid_from is not null or p_runs -> 0 ->> 'counts_from' is not null
            or p_published_at >= (p_runs -> 0 ->> 'first_at')::timestamptz
        ) is true
    ) end
$$;
